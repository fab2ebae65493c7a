// Every element is made here, and strings only ever become text nodes: callers choose some of the names on this page.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Leaves `parent` alone when nothing has changed, or while the operator is selecting text in it. */
export function show(parent, ...children) {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && parent.contains(selection.anchorNode);
  const same = children.length === parent.childNodes.length
    && children.every((child, i) => child.isEqualNode(parent.childNodes[i]));
  if (!selecting && !same) {
    parent.replaceChildren(...children);
  }
}

/** Each column is [heading, row => cell], with 'number' after them to align it right. */
export function table(columns, rows, whenEmpty) {
  if (rows.length === 0) {
    return element('p', 'muted', whenEmpty);
  }
  const headings = columns.map(([heading, , kind = '']) => element('th', kind, heading));
  const cells = (row) => columns.map(([, cell, kind = '']) => element('td', kind, cell(row) ?? ''));
  return element('table', '',
    element('thead', '', element('tr', '', ...headings)),
    element('tbody', '', ...rows.map((row) => element('tr', '', ...cells(row)))));
}
