// Taps, brushes and drags on a plot. The server reads them from the tags of `inbox`.
// Bokeh's own tools report a drag only once it ends, and stop a phone from scrolling.
export default ({plot, inbox}, event) => {
  const [taps, brushes, draggable] = plot.tags
  const view = Bokeh.index.find_one(plot)
  const state = (view.gesture ??= {sent: 0})
  const report = (...message) => {
    state.sent = performance.now()
    inbox.tags = [...message, state.sent]
  }
  const {x_scale, y_scale} = view.frame
  const within = (value, range) => Math.min(Math.max(value, range.start), range.end)
  const x = within(event.x, plot.x_range)
  const y = within(event.y, plot.y_range)

  const nearestPoint = () => {
    const {data} = plot.renderers.find((renderer) => "marker" in renderer.data_source.data).data_source
    const first = data.x.length - draggable
    let nearest = null
    let reach = 24
    for (let at = 0; at < draggable; at++) {
      const across = x_scale.compute(data.x[first + at]) - event.sx
      const distance = Math.hypot(across, y_scale.compute(data.y[first + at]) - event.sy)
      if (distance < reach) [nearest, reach] = [at, distance]
    }
    return nearest
  }

  const outline = (left, top, width, height, radius) => {
    state.mark ??= view.canvas_view.events_el.appendChild(document.createElement("div"))
    state.mark.style.cssText = `position: absolute; left: ${left}px; top: ${top}px;
      width: ${width}px; height: ${height}px; border-radius: ${radius}; pointer-events: none;
      outline: 2px solid #6b2fd6; background: #6b2fd622`
  }

  if (event.event_name === "tap") {
    if (taps && x === event.x && y === event.y) report("tap", x, y)
  } else if (event.event_name === "panstart") {
    state.point = nearestPoint()
    state.from = {x, y, sx: event.sx, sy: event.sy}
  } else if (state.from) {
    const {point, from} = state
    const ended = event.event_name === "panend"
    if (point !== null) {
      outline(event.sx - 7, event.sy - 7, 14, 14, "50%")
      if (ended || performance.now() - state.sent > 80) report("drag", point, x, y)
    } else if (brushes) {
      const [width, height] = [Math.abs(event.sx - from.sx), Math.abs(event.sy - from.sy)]
      outline(Math.min(from.sx, event.sx), Math.min(from.sy, event.sy), width, height, 0)
      const ordered = (a, b) => [Math.min(a, b), Math.max(a, b)]
      if (ended) report("brush", ...ordered(from.x, x), ...ordered(from.y, y))
    }
    if (ended) {
      state.mark?.remove()
      state.mark = state.from = null
    }
  }
}
