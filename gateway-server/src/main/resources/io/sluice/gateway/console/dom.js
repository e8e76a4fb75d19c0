// All that the page shows goes in as text, and none as markup.

export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, and absent ones are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

export const span = (className, text) => element("span", { className }, text);

/** Leaves the same text alone, so that it stays selected and is not read out again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Shows the text, or hides the element if there is none. */
export function showText(target, text) {
  setText(target, text ?? "");
  target.hidden = !text;
}

export function setBadge(target, text, tone) {
  showText(target, text);
  target.className = `badge ${tone}`;
}

/** Children that stay in this list keep their elements, and so their focus and selection. */
export class KeyedList {
  #parent;
  #keyOf;
  #create;
  #children = new Map();

  constructor(parent, keyOf, create) {
    this.#parent = parent;
    this.#keyOf = keyOf;
    this.#create = create;
  }

  /** Gives the element of each item. */
  show(items) {
    const old = this.#children;
    this.#children = new Map();
    for (const item of items) {
      const key = this.#keyOf(item);
      this.#children.set(key, old.get(key) ?? this.#create(item));
      old.delete(key);
    }
    for (const gone of old.values()) gone.remove();
    let next = this.#parent.firstChild;
    for (const child of this.#children.values()) {
      if (child === next) next = next.nextSibling;
      else this.#parent.insertBefore(child, next);
    }
    return [...this.#children.values()];
  }
}
