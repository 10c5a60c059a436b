"""Feeds bytes to `stream`, at once or while it runs."""

import contextlib
import fcntl
import json
import select
import struct
import subprocess
import termios
import time


def stream_bytes(program, data, *options, status=0):
    """Returns the lines, and what was said on standard error."""
    words = [str(word) for word in (program, "stream", *options)]
    result = subprocess.run(words, input=data, capture_output=True, timeout=120, check=False)
    assert result.returncode == status, result.stderr.decode()
    return parse_lines(result.stdout), result.stderr.decode()


def parse_lines(text):
    """Unlike Python's own reader, this refuses NaN and Infinity, which are not JSON."""

    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


class Running:
    def __init__(self, process):
        self.process = process

    def send(self, data):
        """Returns once the program has read the bytes, so that each call is a read of its own."""
        self.process.stdin.write(data)
        for _ in range(600_000):
            (left,) = struct.unpack("i", fcntl.ioctl(self.process.stdin, termios.FIONREAD, b"0000"))
            if left == 0:
                return
            time.sleep(1e-4)
        raise AssertionError("the program does not read")

    def next_line(self):
        assert select.select([self.process.stdout], [], [], 60)[0], "no line came"
        return json.loads(self.process.stdout.readline())

    def finish(self, by_signal=None, status=0):
        """Ends the input or sends a signal. Returns the remaining lines, and standard error."""
        if by_signal:
            self.process.send_signal(by_signal)
            self.process.wait(60)
        output, notes = self.process.communicate(timeout=60)
        assert self.process.returncode == status, notes.decode()
        return parse_lines(output), notes.decode()


@contextlib.contextmanager
def streaming(program, *options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    words = [str(word) for word in (program, "stream", *options)]
    with subprocess.Popen(words, bufsize=0, **pipes) as process:
        try:
            yield Running(process)
        finally:
            process.kill()
