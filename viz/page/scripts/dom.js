// Finding and making elements.

/** @returns {any} */
export const byId = (id) => document.getElementById(id);

/** @returns {any[]} */
export const all = (within, selector) => [...within.querySelectorAll(selector)];

/** The words of an attribute such as data-nodes. */
export const listed = (words) => (words ? words.split(" ") : []);

/** @returns {any} */
export function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
