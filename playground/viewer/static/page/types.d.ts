import type { Call, Event, State } from "../state/types";
import type { ActionName, ValueOf } from "../state/update.js";

export type Dispatch = <Name extends ActionName>(name: Name, ...value: ValueOf<Name>) => void;

/** The way to Python. A request's events come in batches, and always end with "done" or "failed". */
export type Answers = (call: Call, signal: AbortSignal) => AsyncGenerator<Event[]>;

export interface Page {
  root: HTMLElement;
  answers: Answers;
  dispatch: Dispatch;
  readonly state: State;
}

/** Brings one part of the page, or of the world around it, in line with the state. It never changes the state itself. */
export type Follower = (state: State) => void;
