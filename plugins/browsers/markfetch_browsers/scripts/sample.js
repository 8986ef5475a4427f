// How far the page has got. Runs many times a second, so it reads no more layout than it must.
(waitFor) => {
  const UNSEEN = /^(script|style|noscript|template|svg|select)$/;
  const FURNITURE =
    "nav, header, footer, aside, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=dialog], " +
    "[id*=cookie i]:not(body), [id*=consent i]:not(body)";
  const SPINNER = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), .spinner, .skeleton";
  const LOADING = /^(loading|please wait|redirecting)[\w ]{0,24}[.…\s]*$/i;
  const CODE = "script:is(:not([type]), [type=''], [type*=script i], [type=module i]), [onload], [http-equiv=refresh i]";
  const started = performance.now();
  const sample = {
    parsed: document.readyState !== "loading" && location.protocol.startsWith("http"),
    scripted: document.querySelector(CODE) !== null,
    chars: 0,
    content_chars: 0,
    busy: false,
    found: false,
  };

  const onScreen = (element) => {
    const box = element.getBoundingClientRect();
    return box.width > 1 && box.bottom > 0 && box.top < innerHeight && getComputedStyle(element).visibility === "visible";
  };
  const search = (root) => {
    try {
      sample.found ||= Boolean(waitFor && root.querySelector(waitFor));
    } catch {
      sample.found = null;
    }
  };

  // Weight is how much a character counts as content: nothing in a menu, a little in a link.
  const stack = document.body ? [[document.body, 1]] : [];
  search(document);
  while (stack.length) {
    const [parent, weight] = stack.pop();
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = node.data.trim();
        sample.chars += text.length;
        sample.content_chars += weight * text.length;
        sample.busy ||= text.length < 40 && LOADING.test(text) && onScreen(parent.host || parent);
      } else if (node.nodeType === Node.ELEMENT_NODE && !UNSEEN.test(node.localName)) {
        if (getComputedStyle(node).display === "none") continue;
        const inner = node.matches(FURNITURE) ? 0 : node.localName === "a" ? Math.min(weight, 0.25) : weight;
        sample.busy ||= node.matches(SPINNER) && onScreen(node);
        stack.push([node, inner]);
        if (node.shadowRoot) {
          search(node.shadowRoot);
          stack.push([node.shadowRoot, inner]);
        }
      }
    }
  }
  // Scripts may remove themselves once they have run.
  sample.scripted ||= sample.chars === 0 || performance.getEntriesByType("resource").length > 0;
  sample.content_chars = Math.round(sample.content_chars);
  sample.cost_ms = Math.min(250, performance.now() - started);
  return sample;
}
