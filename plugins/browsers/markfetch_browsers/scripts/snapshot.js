// The page as HTML, with open shadow roots flattened, and inline `display:none` on whatever no visitor can see.
// Attributes are kept, so an extractor can still tell a closed tab or accordion panel from planted text.
(maxChars) => {
  if (!document.documentElement || !location.protocol.startsWith("http")) return null;
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const DROPPED = /^(style|noscript)$/;
  // The browser shows these in its own way, or not at all, whatever their styles say.
  const UNSTYLED = /^(head|script|template|math|svg|select|datalist|iframe|textarea)$/;
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const escape = (text) => text.replace(/[&<>"]/g, (character) => ESCAPES[character]);
  const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());

  // Content that fades in on scrolling is transparent until then.
  const awaitsReveal = (element, style) =>
    style.transform !== "none" ||
    style.translate !== "none" ||
    style.willChange !== "auto" ||
    style.animationName !== "none" ||
    parseFloat(style.transitionDuration) > 0 ||
    element.getAnimations().length > 0;

  // Text for screen readers may be the only whole copy of a formula or a price.
  const standsInForVisible = (element) =>
    element.querySelector("math") ||
    [element.previousElementSibling, element.nextElementSibling].some((twin) => twin?.ariaHidden === "true");

  const outOfSight = (element, style) => {
    const positioned = style.position === "absolute" || style.position === "fixed";
    const clips = /hidden|clip/.test(style.overflowY) && !/^(inline|contents)$/.test(style.display);
    if (parseFloat(style.textIndent) < -900 && style.display !== "inline") return !element.querySelector("img, svg");
    if (!positioned && !clips) return false;
    const box = element.getBoundingClientRect();
    if (positioned && (box.right + scrollX < -900 || box.bottom + scrollY < -900) && !scrolledPast(element)) return true;
    const clipped =
      positioned && (/^rect\((?:[01]px,? ?){4}\)/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath));
    // A collapsed box does not clip the positioned boxes inside it.
    const collapsed = clips && (box.width <= 1 || box.height <= 1) && !letsChildOut(element, style);
    return (clipped || collapsed) && !standsInForVisible(element);
  };
  const letsChildOut = (element, style) =>
    [...element.children].some((child) => {
      const { position } = getComputedStyle(child);
      return position === "fixed" || (position === "absolute" && style.position === "static");
    });
  const scrolledPast = (element) => {
    for (let above = element.parentElement; above && above !== document.scrollingElement; above = above.parentElement) {
      if (above.scrollTop || above.scrollLeft) return true;
    }
    return false;
  };

  const isHidden = (element, style, parentStyle) => {
    if (style.display === "none" || style.contentVisibility === "hidden") return true;
    if (style.visibility !== "visible" && parentStyle.visibility === "visible") {
      return ![...element.querySelectorAll("*")].some((inner) => getComputedStyle(inner).visibility === "visible");
    }
    if (parseFloat(style.opacity) < 0.05 && !awaitsReveal(element, style)) return true;
    return outOfSight(element, style);
  };

  // What is painted behind an element: a colour, or null if that cannot be known.
  const backdropOf = (style, behind) => {
    if (style.backgroundImage !== "none") return null;
    if (style.backgroundColor.startsWith("rgb(")) return style.backgroundColor;
    // Positioned boxes and grid cells may lie on top of something that is not their parent.
    const inFlow = style.position === "static" && !style.display.includes("grid");
    return style.backgroundColor === "rgba(0, 0, 0, 0)" && inFlow ? behind : null;
  };
  let pictures;
  const liesOnPicture = (element) => {
    pictures ??= [...document.querySelectorAll("img, video, canvas, svg")].map((each) => each.getBoundingClientRect());
    const box = element.getBoundingClientRect();
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    return pictures.some((picture) => picture.left < x && x < picture.right && picture.top < y && y < picture.bottom);
  };
  // These hide an element's own text, and not always its children's.
  const isIllegible = (element, style, backdrop) => {
    if (parseFloat(style.fontSize) < 2) return true;
    if (style.visibility !== "visible") return !veiled;
    if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    if (backdrop === null || element.closest("pre, code, a, button")) return false;
    const colour = style.webkitTextFillColor;
    return /^rgba\(.*, 0\)$/.test(colour) || (colour === backdrop && !liesOnPicture(element));
  };

  const childrenOf = (element) => {
    if (element.localName === "template") return element.content?.childNodes ?? [];
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element.localName === "slot" && element.assignedNodes ? element.assignedNodes() : [];
    return assigned.length ? assigned : element.childNodes;
  };

  // Some sites veil the whole page until a script has run, to avoid a flicker.
  const veiled = document.body !== null && getComputedStyle(document.body).visibility !== "visible";
  const parts = ["<!DOCTYPE html>"];
  let size = 0;
  const write = (text) => {
    size += text.length;
    parts.push(text);
  };
  // `above` is null where styles no longer matter, such as inside something already marked.
  const stack = [{ node: document.documentElement, above: { style: null, backdrop: "rgb(255, 255, 255)" } }];
  while (stack.length && size <= maxChars) {
    const { node, above, closing, unslotted } = stack.pop();
    if (closing) {
      write(closing);
    } else if (node.nodeType === Node.TEXT_NODE) {
      const isCode = node.parentNode.localName === "script";
      const text = isCode ? node.data.replace(/<(\/script|!--)/gi, "\\u003c$1") : escape(node.data);
      write(above?.illegible && node.data.trim() ? `<span style="display:none">${text}</span>` : text);
    } else if (node.nodeType === Node.ELEMENT_NODE && !DROPPED.test(node.localName)) {
      const tag = node.localName;
      const style = above && !UNSTYLED.test(tag) ? getComputedStyle(node) : null;
      const isRoot = tag === "html" || tag === "body";
      const hidden = unslotted || (style !== null && !isRoot && isHidden(node, style, above.style));
      const shown = style !== null && !hidden;
      // A slot is only the place where its content goes.
      const bare = tag === "slot" && !hidden;
      if (!bare) {
        let opening = `<${tag}`;
        for (const { name, value } of node.attributes) {
          const overruled = (name === "hidden" && shown) || (name === "style" && (hidden || shown));
          if (!overruled) opening += ` ${name}="${escape(value)}"`;
        }
        // The parser drops a line break that comes straight after this tag.
        const start = tag === "pre" ? "\n" : "";
        write(`${opening}${hidden ? ' style="display:none"' : shown ? keptStyle(node) : ""}>${start}`);
        if (VOID.test(tag)) continue;
        stack.push({ closing: `</${tag}>` });
      }
      let inside = null;
      if (shown) {
        const backdrop = backdropOf(style, above.backdrop);
        inside = { style, backdrop, illegible: hasOwnText(node) && isIllegible(node, style, backdrop) };
      }
      // A site plugin may want what a component holds back, but a reader does not.
      for (const child of node.shadowRoot ? [...node.children].reverse() : []) {
        if (!child.assignedSlot) stack.push({ node: child, above: null, unslotted: true });
      }
      const children = childrenOf(node);
      for (let index = children.length - 1; index >= 0; index--) stack.push({ node: children[index], above: inside });
    }
  }
  return { url: location.href, html: size > maxChars ? null : parts.join("").toWellFormed() };

  // An element that is in sight keeps the inline styles that say what it is, and loses any that seem to hide it.
  function keptStyle(element) {
    const kept = (element.getAttribute("style") ?? "")
      .split(";")
      .filter((rule) => rule.trim() && !/^\s*(display\s*:\s*none|visibility|opacity|font-size|left|top|clip)/i.test(rule));
    return kept.length ? ` style="${escape(kept.join(";"))}"` : "";
  }
}
