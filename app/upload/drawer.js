// Helpers for the upload and export panels. Users' words only ever become text nodes.

function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag)
  for (const [key, value] of Object.entries(properties)) {
    if (key in element) element[key] = value
    else element.setAttribute(key, value)
  }
  element.append(...children)
  return element
}

function complain(status, message) {
  status.textContent = message
  status.classList.add("error")
  status.scrollIntoView({block: "nearest"})
}

// Sends requests one at a time. Each resolves to its answer, or to null after showing its error.
function asker(model, status) {
  let last = Promise.resolve()
  let answered = () => {}
  model.on("msg:custom", (answer) => answered(answer))
  return (request, meanwhile) => {
    last = last.then(async () => {
      status.classList.remove("error")
      status.textContent = meanwhile
      const answer = await new Promise((resolve) => {
        answered = resolve
        model.send_msg(request)
      })
      status.textContent = ""
      if (answer.error) complain(status, answer.error)
      return answer.error ? null : answer
    })
    return last
  }
}

