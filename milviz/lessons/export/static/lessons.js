// The page. Its address says what it shows, in the same words as the app's /learn.

const SKIPPED = "none";
const part = (selector) => document.querySelector(selector);
const address = () => new URLSearchParams(location.search);

// Bold is the only Markdown in a lesson.
function say(selector, text) {
  const pieces = text.split("**").map((piece, at) => (at % 2 ? element("b", {}, piece) : piece));
  part(selector).replaceChildren(...pieces);
}

function linkTo(lesson) {
  const kept = address().get("predict") === "0" ? { predict: 0 } : {};
  return `?${new URLSearchParams({ ...(lesson && { lesson: lesson.name }), ...kept })}`;
}

function showContents() {
  for (const lesson of COURSE.lessons) {
    const link = element("a", { href: linkTo(lesson) }, lesson.title);
    part("#contents ol").append(element("li", {}, link));
    if (lesson.credit) {
      part("#contents ul").append(element("li", {}, `${lesson.title}. ${lesson.credit}`));
    }
  }
  part("#version").textContent = COURSE.version;
  part("#contents pre").textContent = COURSE.licences.join("\n\n");
  part("#contents").hidden = false;
}

class LessonPage {
  constructor(place) {
    this.lesson = COURSE.lessons[place];
    this.inputs = this.lesson.controls.map(controlFor);
    this.queue = Promise.resolve();
    const { title, question, credit } = this.lesson;
    document.title = part("#lesson h1").textContent = `${place + 1}. ${title}`;
    part("#credit").textContent = credit;
    part("#all").href = linkTo(null);
    part("#next").href = linkTo(COURSE.lessons[place + 1]);
    part("#next").hidden = place + 1 === COURSE.lessons.length;
    part("#controls").append(...this.inputs);
    const option = (text, guess) => element("button", { onclick: () => this.answer(guess) }, text);
    part("#skip").before(...question.options.map(option));
    this.listen();
    this.show(this.addressed());
    part("#lesson").hidden = false;
  }

  listen() {
    const chosen = () => ({ ...this.state, values: this.inputs.map((input) => input.get()) });
    // A slider redraws while it is dragged, and adds one step of history when it is let go.
    part("#controls").oninput = () => this.show(chosen());
    part("#controls").onchange = () => this.remember();
    part("#controls").onsubmit = (event) => event.preventDefault();
    part("#skip").onclick = () => this.answer(SKIPPED);
    part("#to-answer").onclick = () => this.answer(this.state.guess);
    part("#again").onclick = () => this.go({ guess: null, values: this.values("usual") }, "#text");
    addEventListener("popstate", () => this.show(this.addressed()));
  }

  values(which) {
    return this.lesson.controls.map((control) => control[which]);
  }

  // The guess and the controls' values in the address. What is not valid takes its default.
  addressed() {
    const { controls, question } = this.lesson;
    const given = address();
    const values = controls.map(({ name, values, usual }) => {
      const text = given.get(name);
      return values.find((each) => each === text || +each === parseFloat(text)) ?? usual;
    });
    // Whoever sets a control in a link means to show that view.
    const skips = given.get("predict") === "0" || controls.some(({ name }) => given.has(name));
    const guesses = [SKIPPED, ...question.options.keys()];
    const guess = guesses.find((each) => `${each}` === given.get("guess"));
    return { guess: guess ?? (skips ? SKIPPED : null), values };
  }

  remember() {
    const { guess, values } = this.state;
    const query = new URLSearchParams(linkTo(this.lesson));
    if (guess !== null) query.set("guess", guess);
    this.lesson.controls.forEach(({ name, usual }, at) => {
      if (values[at] !== usual) query.set(name, values[at]);
    });
    history.pushState(null, "", `?${query}`);
  }

  answer(guess) {
    this.go({ guess, values: this.values("asked") }, guess === SKIPPED ? "#text" : "#answer");
  }

  // The button that was pressed goes away, so the keyboard's focus needs a new place.
  async go(state, focus) {
    const shown = this.show(state);
    this.remember();
    await shown;
    part(focus).focus();
  }

  // Words and figures change together. Of settings that come in a rush, the last is drawn.
  show(state) {
    this.state = state;
    this.inputs.forEach((input, at) => input.set(state.values[at]));
    part("#lesson").ariaBusy = true;
    this.queue = this.queue.then(async () => {
      if (state === this.state) await this.draw(state);
      part("#lesson").ariaBusy = state !== this.state;
    });
    return this.queue;
  }

  async draw(state) {
    const { name } = this.lesson;
    const setting = state.guess === null ? ["question"] : state.values;
    try {
      const { conclusion, figures } = await loadFrame([name, ...setting].join("-"));
      this.write(state, conclusion, "");
      await drawFigures(figures, name);
    } catch (error) {
      this.write(state, "", `This view cannot be shown. ${error.message}`);
      clearFigures();
    }
  }

  write({ guess, values }, conclusion, failure) {
    const { question, introduction } = this.lesson;
    const isAsking = guess === null;
    const hasGuessed = !isAsking && guess !== SKIPPED;
    // An answer belongs to the setting that was asked about.
    const isAnswered = hasGuessed && `${values}` === `${this.values("asked")}`;
    part("#lesson").classList.toggle("asking", isAsking);
    part("#options").hidden = !isAsking;
    part("#controls").hidden = isAsking;
    part("#again").hidden = isAsking || address().get("predict") === "0";
    part("#answer").hidden = !isAnswered;
    part("#to-answer").hidden = !hasGuessed || isAnswered;
    part("#mark").classList.toggle("right", guess === question.answer);
    say("#mark", guess === question.answer ? "Right" : "Not quite. The answer:");
    say("#solution", isAnswered ? question.solution : "");
    say("#text", isAsking ? question.text : introduction);
    say("#conclusion", conclusion);
    say("#failure", failure);
  }
}

const place = COURSE.lessons.findIndex(({ name }) => name === address().get("lesson"));
if (place < 0) showContents();
else new LessonPage(place);
