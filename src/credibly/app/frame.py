"""The layout of the page, and what the browser does while Python has not answered."""

from typing import Any, ClassVar

import param
from panel.reactive import ReactiveHTML

_STYLE = """
.frame { display: flex; flex-wrap: wrap; gap: 12px 28px; font: 14px/1.4 system-ui, sans-serif }
.side { flex: 1 1 270px; min-width: 0 }
.main { flex: 999 1 420px; min-width: 0; position: relative }
.notice { margin: 6px 0; padding: 10px 14px; border: 1px solid #e8cf7f; border-radius: 8px;
          background: #fff8e1; color: #1f2933; box-sizing: border-box }
.notice:empty, .silent > .shown { display: none }
.waiting > .shown { opacity: 0.3 }
.waiting > .notice { position: absolute; top: 0; right: 0; z-index: 1 }
"""


class Frame(ReactiveHTML):
    """The controls beside the view, or above it in a narrow window.

    The browser counts the user's moves, and Python returns the count once it has dealt with them.
    Until then the view is not that of the controls: it fades, and in the end goes.
    """

    controls = param.Parameter()
    output = param.Parameter()
    asked = param.Integer()
    answered = param.Integer()
    #: The query that brings this view back. A notebook's address is not ours, and gets none.
    address = param.Dict({})

    _stylesheets: ClassVar = [_STYLE]
    _template = """
    <div class="frame">
      <div id="side" class="side" oninput="${script('moved')}" onclick="${script('moved')}">
        ${controls}
      </div>
      <div id="main" class="main">
        <p id="notice" class="notice" role="alert"></p>
        <div id="shown" class="shown">${output}</div>
      </div>
    </div>
    """
    _scripts: ClassVar = {
        "render": """
            state.timers = []
            state.say = (how, words) => {
                main.className = "main " + how
                notice.textContent = words
            }
            model.document.on_event("connection_lost", () => {
                state.lost = true
                state.say("silent", "The connection to Python is lost, so there is no result to " +
                    "show. Start the dashboard again on this port, and reload the page.")
            })
        """,
        # Later than the control's own handlers, so that its message is sent first.
        "moved": "setTimeout(() => { data.asked += 1; self.wait() })",
        "wait": """
            const later = (ms, ...what) => setTimeout(() => state.lost || state.say(...what), ms)
            if (!state.timers.length) state.timers = [
                later(400, "waiting", "Updating…"),
                later(4000, "silent", "Python has not answered, so there is no result for these " +
                    "settings. It is still working, or it has stopped."),
            ]
        """,
        "answered": """
            state.timers.splice(0).forEach(clearTimeout)
            if (data.answered < data.asked) self.wait()
            else if (!state.lost) state.say("", "")
        """,
        "address": "history.replaceState(null, '', '?' + new URLSearchParams(data.address))",
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.param.watch(lambda event: setattr(self, "answered", event.new), "asked")
