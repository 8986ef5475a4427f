// One pass to the bottom, a screen at a time, so that each lazy part comes into view.
async (milliseconds) => {
  const end = performance.now() + milliseconds;
  const overflows = (element) => element.scrollHeight > element.clientHeight + 4;
  let scroller = document.scrollingElement;
  if (!scroller || !overflows(scroller)) {
    // An application often scrolls one pane, and not the document.
    const area = (element) => element.clientWidth * element.clientHeight;
    scroller = [...document.querySelectorAll("body, body *")]
      .filter((element) => overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY))
      .sort((a, b) => area(b) - area(a))[0];
  }
  if (!scroller) return;
  const frame = () =>
    new Promise((done) => {
      requestAnimationFrame(() => setTimeout(done));
      setTimeout(done, 250);
    });
  const bottom = scroller.scrollHeight;
  const step = Math.max(200, scroller.clientHeight);
  for (let top = scroller.scrollTop; top < bottom && performance.now() < end; top += step) {
    scroller.scrollTo({ top: top + step, behavior: "instant" });
    await frame();
  }
}
