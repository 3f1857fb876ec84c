import type { State } from "../state/types";
import type { ActionName, ValueOf } from "../state/update.js";

export type Dispatch = <Name extends ActionName>(name: Name, ...value: ValueOf<Name>) => void;

export interface Page {
  root: HTMLElement;
  dispatch: Dispatch;
  readonly state: State;
}

/** Brings one part of the page, or of the world around it, in line with the state. It never changes the state itself. */
export type Follower = (state: State) => void;
