// Bokeh takes in new data over several promises, yet repaints at once if the same message also
// changes the layout. That paint reads half-old arrays, throws, and leaves the page deaf. So a
// renderer skips painting while it takes data in; it asks for a paint itself when done.
export default ({plot}) => {
  const view = Bokeh.index.find_one(plot)
  for (const renderer of plot.renderers.map((model) => view?.views.find_one(model))) {
    if (!renderer || "loading" in renderer) continue
    const {set_data, paint} = renderer
    renderer.loading = 0
    renderer.set_data = (...given) => {
      renderer.loading++
      return set_data.apply(renderer, given).finally(() => renderer.loading--)
    }
    renderer.paint = (...given) => renderer.loading || paint.apply(renderer, given)
  }
}
