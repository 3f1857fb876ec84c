// Tabs, addresses and lessons. Each tab keeps its own document, and a reload brings them all back.
import { make } from "../../viewer/static/dom.js";
import { Lesson } from "../../viewer/static/lesson.js";
import { ask, stream } from "./api.js";
import { comparisonOf } from "./compare.js";
import { keep, recall } from "./notices.js";

const tabFor = (document) => (document.lanes.length > 1 ? "compare" : "explore");

export class Navigation {
  constructor(page, transport, presets) {
    Object.assign(this, page, { transport, presets, shelved: {}, tab: null, scenes: {} });
    const { find, notices, root } = this;
    this.lesson = new Lesson(this.viewer, (name, step) => this.showScene(name, step));
    this.lesson.onEnd = notices.guarded(async () => {
      const { lessons } = await presets.refresh();
      const next = lessons[lessons.findIndex(({ slug }) => slug === this.lesson.slug) + 1];
      await (next ? this.openLesson(next.slug) : this.showCourse());
    });
    for (const button of root.querySelectorAll("[data-tab]"))
      button.onclick = notices.guarded(() => this.openTab(button.dataset.tab));
    find(".lesson-list").onclick = notices.guarded(() => this.showCourse());
    find("#to-compare").onclick = () => this.compare(this.session.snapshot());
    this.session.addEventListener("unloaded", () => this.goBack());
    addEventListener("hashchange", () => this.openAddress());
    addEventListener("pagehide", () => this.remember());
    document.addEventListener("visibilitychange", () => this.remember());
  }

  get lessonShown() {
    return this.lesson.element.hidden ? null : this.lesson.slug;
  }

  get sceneUntouched() {
    const plain = (document) => JSON.stringify({ ...document, step: 0 });
    return Boolean(this.lessonShown) && plain(this.session.document) === plain(this.scenes[this.scene]);
  }

  shelve() {
    const { session } = this;
    if (this.holds)
      this.shelved[this.holds] = {
        document: session.snapshot(),
        history: session.history,
        draft: this.transport.draft,
      };
  }

  remember() {
    this.shelve();
    const documents = Object.entries(this.shelved).map(([tab, { document, draft }]) => [
      tab,
      { document, draft, history: [] },
    ]);
    const lesson = this.lessonShown && { slug: this.lesson.slug, card: this.lesson.index, scene: this.scene };
    if (this.tab)
      keep("sessionStorage", "page", {
        address: this.address,
        tab: this.tab,
        shelved: Object.fromEntries(documents),
        lesson,
      });
  }

  async start() {
    const kept = recall("sessionStorage", "page");
    const [navigation] = performance.getEntriesByType("navigation");
    this.shelved = kept?.shelved ?? {};
    this.address = location.search + location.hash;
    // A link that is opened afresh shows what it holds; a reload shows the work done since.
    if (kept?.address !== this.address || (this.address && navigation.type === "navigate")) return this.openAddress();
    return this.orOpening(() =>
      kept.lesson ? this.openLesson(kept.lesson.slug, kept.lesson) : this.openTab(kept.tab),
    );
  }

  openAddress() {
    this.address = location.search + location.hash;
    const lesson = new URLSearchParams(location.search).get("lesson");
    const fragment = location.hash.slice(1);
    return this.orOpening(() =>
      lesson && !fragment ? this.openLesson(lesson) : this.openLink(location.search.slice(1), fragment),
    );
  }

  // Whatever goes wrong with an address, there is a message and a working page.
  async orOpening(open) {
    try {
      await open();
      if (!this.session.accepted && this.session.refusal) throw this.session.refusal;
    } catch (error) {
      if (!this.session.accepted) {
        this.holds = null;
        await this.openLink("", "").catch(this.notices.fail);
      }
      this.notices.fail(error);
    }
    this.notices.progress(null);
  }

  async openLink(query, fragment) {
    const { document, write } = await ask("open_link", { query, fragment }, this.notices.progress);
    await this.show(tabFor(document), document, write);
  }

  async openTab(tab) {
    if (tab === "lessons") return this.showCourse();
    if (tab === this.tab) return undefined;
    this.shelve();
    const { document, draft } = this.shelved[tab] ?? {};
    if (document) {
      const loaded = this.show(tab, document);
      this.transport.setDraft(draft);
      return loaded;
    }
    if (!this.shelved.explore) await this.openLink("", "");
    if (tab === "explore") return undefined;
    this.shelve();
    return this.compare(this.shelved.explore.document);
  }

  compare(run) {
    const { document, fresh } = comparisonOf(run, this.root);
    this.show("compare", document);
    this.session.editing = 1;
    this.viewer.following = true;
    return this.session.update(() => this.session.rewrite(fresh));
  }

  // One lane, on its own.
  explore(document) {
    const [lane] = document.lanes;
    return this.show("explore", {
      ...document,
      prompt: lane.prompt ?? document.prompt,
      same_text: false,
      lanes: [{ ...lane, prompt: null }],
    });
  }

  // The document that a tab held before stays one undo away.
  show(tab, document, write = false) {
    this.shelve();
    const before = this.shelved[tab];
    const replaced = before && tab !== "lessons" && JSON.stringify(before.document) !== JSON.stringify(document);
    const history = tab === "lessons" ? [] : [...(before?.history ?? []), ...(replaced ? [before.document] : [])];
    [this.held, this.holds] = [this.holds, tab];
    this.setTab(tab, false);
    return this.session.load(document, { write, history });
  }

  // The server refused the new document, so the session still holds the one from the tab before.
  goBack() {
    if (!this.held || this.held === this.holds) return;
    const { document, history, draft } = this.shelved[this.held];
    this.setTab((this.holds = this.held), false);
    this.session.history = history;
    this.transport.setDraft(draft);
    this.viewer.select(document.step);
  }

  setTab(tab, listing) {
    if (tab !== "lessons" || listing) {
      this.lessonRequest?.abort();
      this.lesson.hide();
    }
    this.tab = tab;
    for (const button of this.root.querySelectorAll("[data-tab]")) button.ariaSelected = button.dataset.tab === tab;
    [this.find(".workspace").hidden, this.find(".course").hidden] = [listing, !listing];
    this.root.classList.toggle("listing", listing);
    if (listing) this.root.classList.remove("loading");
  }

  async showCourse() {
    const { lessons, problems } = await this.presets.refresh();
    this.transport.stop();
    const entry = ({ slug, title, summary, minutes }) => {
      const open = this.notices.guarded(() => this.openLesson(slug));
      const onclick = (event) => {
        event.preventDefault();
        open();
      };
      const link = make("a", { className: "card", href: `?lesson=${encodeURIComponent(slug)}`, onclick });
      link.append(make("strong", {}, title), make("span", {}, summary), make("small", {}, `${minutes} minutes`));
      return make("li", {}, link);
    };
    this.find(".course ol").replaceChildren(...lessons.map(entry));
    this.setTab("lessons", true);
    this.notices.say(problems.join(" "));
  }

  // `resumed` is where a reload left off.
  async openLesson(slug, resumed = null) {
    this.lessonRequest?.abort();
    this.lessonRequest = new AbortController();
    Object.assign(this, { scenes: {}, scene: null, resumed });
    const onEvent = (event) => {
      if (event.type === "progress" && !this.lesson.cards?.[this.lesson.index]) this.notices.progress(event);
      if (event.type === "scene") this.scenes[event.name] = event.document;
      this.lesson.accept(event, resumed?.card);
    };
    await stream("lesson", { slug }, onEvent, this.lessonRequest.signal);
  }

  // A card on the same scene keeps whatever the student has changed only if it asks them to try something.
  showScene(name, step) {
    const { kind, highlight } = this.lesson.cards[this.lesson.index];
    const kept = this.resumed?.scene === name && this.shelved.lessons?.document;
    const stays = name === this.scene && this.holds === "lessons" && (this.sceneUntouched || kind === "takeaway");
    Object.assign(this, { scene: name, resumed: null });
    const { lanes } = this.scenes[name];
    this.session.editing = lanes.length - 1;
    this.root.classList.toggle("editing-lane", lanes.length > 1 && Boolean(this.find(".controls .spotlight")));
    if (stays) {
      this.viewer.choose(step);
      this.session.announce();
    } else this.show("lessons", kept || { ...this.scenes[name], step });
    const control = highlight && this.find(`#${highlight}`);
    if (control?.closest(".more[hidden]")) this.find("#more").click();
    const folded = control?.closest("details");
    if (folded) folded.open = true;
    if (control?.closest(".controls") && innerWidth > 1000)
      requestAnimationFrame(() => control.scrollIntoView({ block: "nearest" }));
  }
}
