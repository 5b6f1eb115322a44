"""Hosts one tool for a race. It uses the standard library alone, since it also runs in the peers' environment."""

import os
import pickle
import pkgutil
import sys


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the replies.

    def receive() -> object:
        return pickle.load(sys.stdin.buffer)

    def reply(value: object = None) -> None:
        pickle.dump(value, replies)
        replies.flush()

    name, arguments = receive()
    tool = pkgutil.resolve_name(name)(*arguments)
    reply()
    # Only the middle exchange is timed, so that passing texts and answers counts against nobody.
    while sys.stdin.buffer.peek(1):
        items = receive()
        reply()
        receive()
        answers = tool(items)
        reply()
        receive()
        reply(answers)


if __name__ == "__main__":
    main()
