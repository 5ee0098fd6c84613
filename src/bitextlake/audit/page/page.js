// Corpus text reaches the page only as textContent.
const $ = (id) => document.getElementById(id);
const { annotator, scheme, sides, items, labels } = await (await fetch("batch")).json();
const undoable = [];
let at = 0, level = 0, flags = new Set(), saving = false, commenting;

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function button(answer, isPressed, onclick) {
  const made = element("button", ` ${answer.title}`, { onclick: idle(onclick), title: answer.help });
  made.prepend(element("kbd", answer.key));
  made.setAttribute("aria-pressed", isPressed);
  return made;
}

// A key that is pressed while an answer is being saved would otherwise label a pair that nobody has seen.
function idle(action) {
  return async () => {
    await commenting;
    if (!saving) action();
  };
}

function show() {
  const item = items[at], done = Object.keys(labels).length;
  Object.assign($("bar"), { max: items.length, value: done });
  $("count").textContent = `${done} of ${items.length} done`;
  $("who").textContent = item ? `${annotator}, pair ${at + 1}` : annotator;
  $("work").hidden = !item;
  $("done").hidden = Boolean(item);
  $("back").disabled = !at && !level;
  $("next").disabled = !item;
  $("undo").disabled = !undoable.length;
  if (!item) return;
  $("pair").replaceChildren(...[item.src, item.tgt].map((text, side) => {
    const box = element("div");
    box.append(element("small", sides[side].name), element("p", text, { lang: sides[side].code, dir: sides[side].direction }));
    return box;
  }));
  const { question, answers } = scheme.levels[level], chosen = labels[item.item]?.label;
  const isLater = scheme.levels.slice(level + 1).some((later) => later.answers.some((answer) => chosen && answer.label === chosen));
  $("question").textContent = question;
  $("answers").replaceChildren(...answers.map((answer) => button(answer, answer.label ? answer.label === chosen : isLater, () => choose(answer))));
  $("flags").replaceChildren(...scheme.flags.map((flag) => button(flag, flags.has(flag.label), () => toggle(flag))));
}

function go(place) {
  [at, level] = [place, 0];
  const saved = labels[items[at]?.item];
  flags = new Set(saved?.flags);
  $("comment").value = saved?.comment ?? "";
  show();
}

function nextOpen(from) {
  const open = items.map((_, place) => place).filter((place) => !labels[items[place].item]);
  return open.find((place) => place >= from) ?? open[0] ?? items.length;
}

function tell(text, isFailure = false) {
  Object.assign($("status"), { textContent: text, className: isFailure ? "failed" : "" });
}

// It goes on trying until the server has the answer on disk.
async function save(place, answer) {
  saving = true;
  const item = items[place].item, body = JSON.stringify({ item, label: null, ...answer });
  for (;;) {
    const reply = await fetch("answer", { method: "POST", body, signal: AbortSignal.timeout(10000) }).catch(() => null);
    if (reply?.ok) break;
    tell(`Not saved yet. ${reply ? await reply.text() : "The server cannot be reached."} Trying again: keep this page open.`, true);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  if (answer) labels[item] = answer; else delete labels[item];
  tell(answer ? `Pair ${place + 1} is saved as ${answer.label}.` : `The answer to pair ${place + 1} is taken back.`);
  saving = false;
}

function record(label) {
  undoable.push([at, labels[items[at].item]]);
  return save(at, { label, flags: [...flags], comment: $("comment").value.toWellFormed?.() ?? $("comment").value });
}

async function choose(answer) {
  if (!answer.label) {
    level += 1;
    return show();
  }
  await record(answer.label);
  go(nextOpen(at + 1));
}

function amend() {
  const saved = labels[items[at].item];
  return saved && record(saved.label);
}

async function toggle(flag) {
  if (!flags.delete(flag.label)) flags.add(flag.label);
  await amend();
  show();
}

function writeInstructions() {
  const describe = (answer) => {
    const line = element("p", ` ${answer.help}`), example = answer.example ?? [];
    line.prepend(element("b", `${answer.title} (${answer.label}).`));
    return example.length ? [line, element("p", example.join("\n"), { className: "example" })] : [line];
  };
  const groups = [...scheme.levels, ...(scheme.flags.length ? [{ question: "Flags", answers: scheme.flags }] : [])];
  $("instructions").append(
    element("p", scheme.instructions),
    ...groups.flatMap((group) => [element("h2", group.question), ...group.answers.filter((answer) => answer.label).flatMap(describe)]),
  );
}

$("back").onclick = idle(() => {
  if (!level) return go(at - 1);
  level -= 1;
  show();
});
$("next").onclick = idle(() => go(at + 1 < items.length ? at + 1 : nextOpen(0)));
$("undo").onclick = idle(async () => {
  const [place, before] = undoable.pop();
  await save(place, before);
  go(place);
});
$("help").onclick = () => {
  $("instructions").hidden = !$("instructions").hidden;
  $("instructions").scrollIntoView({ block: "nearest" });
};
// The click that leaves the field waits for the comment to be saved.
$("comment").onchange = () => saving || (commenting = amend());

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === $("comment")) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) $("comment").blur();
    return;
  }
  // On a Cyrillic or French keyboard, the key in the same place does it.
  const typed = event.key.toLowerCase(), inPlace = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase();
  const key = /^([a-z0-9?]|.{2,})$/.test(typed) ? typed : inPlace;
  const named = { arrowleft: "back", backspace: "back", arrowright: "next", u: "undo", h: "help", "?": "help" }[key];
  const offered = items[at] ? [...document.querySelectorAll("#answers button, #flags button")] : [];
  const target = named ? $(named) : offered.find((each) => each.firstChild.textContent === key);
  if (key === "c" && items[at]) $("comment").focus(); else if (target) target.click(); else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => saving && event.preventDefault());

writeInstructions();
tell("");
go(nextOpen(0));
