// A browser does not follow #term into a shadow root, so the page does it.

export function render({ model, el }) {
  el.innerHTML = model.html;
  const follow = () => {
    el.querySelector(".sought")?.classList.remove("sought");
    const entry = el.getRootNode().getElementById(decodeURIComponent(location.hash.slice(1)));
    entry?.classList.add("sought");
    entry?.scrollIntoView({ block: "center" });
  };
  addEventListener("hashchange", follow);
  model.on("after_render", () => requestAnimationFrame(follow));
  model.on("remove", () => removeEventListener("hashchange", follow));
}
