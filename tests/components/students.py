"""A simulated student, who does the example assignment with the page's own requests."""


def turned(visitor, query, *changes):
    """The link after these changes and a press of Next."""
    reply = visitor.main(query, *changes, ("page", "forward"))
    assert reply["message"] == ""
    return reply["query"]


def started(visitor, student, lesson="homework"):
    return visitor.main("", ("link", f"lesson={lesson}"), ("guess", student), ("sign-in", True))["query"]


def hand_in(visitor, student, careful=True, text="It is local."):
    """A careless student gets only the third step right."""
    query = started(visitor, student)
    sse = visitor.scene(visitor.main(query, ("count", 5 if careful else 2))["query"]).model.sse
    query = turned(visitor, query, ("guess", f"{sse if careful else 2 * sse:.3g}"))
    query = turned(visitor, query, ("count", 10 if careful else 3))
    query = turned(visitor, query, ("family", "adaptive-gaussian"), ("count", 2))
    query = turned(visitor, query, ("choose", int(careful)))
    return f"https://class.test/?{turned(visitor, query, ('guess', text))}"
