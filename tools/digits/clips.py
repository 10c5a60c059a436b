"""Makes one-second clips as a microphone hears them: a word anywhere, a part of one, or none."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

Sound = npt.NDArray[np.float64]

RATE = 8000
LENGTH = 8192
NO_DIGIT = 10
TIMES = np.arange(LENGTH) / RATE
# Filters work on twice the clip, so that an echo does not wrap around.
HERTZ = np.fft.rfftfreq(2 * LENGTH, 1 / RATE)
OCTAVES = np.log2(np.maximum(HERTZ, 50) / 50)


@dataclass(frozen=True)
class Word:
    digit: int
    sound: Sound


def from_decibels(level: float) -> float:
    return float(10 ** (level / 20))


def scaled(sound: Sound, peak: float) -> Sound:
    return sound * (peak / max(float(np.abs(sound).max()), 1e-12))


def moment_of(share: float, sound: Sound) -> int:
    """The sample by which that share of the sound's energy has passed."""
    energy = np.cumsum(sound**2)
    return int(np.searchsorted(energy, share * energy[-1]))


def placed(sound: Sound, start: int) -> Sound:
    """A clip of what lies within it, if the sound starts there."""
    clip = np.zeros(LENGTH)
    first = min(max(start, 0), LENGTH)
    within = sound[first - start :][: LENGTH - first] if start < LENGTH else sound[:0]
    clip[first : first + len(within)] = within
    return clip


def stretched(sound: Sound, factor: float) -> Sound:
    """Lengthens a sound but keeps its pitch, by overlapping pieces of it where they fit best."""
    hop, slack = 128, 40
    window = np.hanning(2 * hop + 1)[:-1]
    padded = np.pad(sound, (hop + slack, 4 * hop + slack))
    pieces = int(len(sound) * factor / hop) + 1
    result = np.zeros((pieces + 1) * hop)
    start = slack - hop
    for piece in range(pieces):
        earliest = int(piece * hop / factor)
        candidates = padded[earliest : earliest + hop + 2 * slack]
        start = earliest + int(np.correlate(candidates, padded[start + hop :][:hop]).argmax())
        result[piece * hop :][: 2 * hop] += window * padded[start:][: 2 * hop]
    return result[hop:]


class Clips:
    def __init__(self, words: list[Word], seed: int) -> None:
        self.words = words
        self.dice = np.random.default_rng(seed)

    def draw(self, words_only: bool) -> tuple[Sound, int]:
        """A clip, rounded to 16 bits, and its label."""
        shares = [1, 0, 0] if words_only else [0.6, 0.28, 0.12]
        kind = self.dice.choice(["word", "part", "noise"], p=shares)
        peak = from_decibels(self.dice.uniform(-48, -1))
        if kind == "noise":
            clip, label = self.background() * from_decibels(self.dice.uniform(-40, 0)), NO_DIGIT
            clip = peak * (clip + self.disturbance() if self.chance(0.5) else clip)
        else:
            clip, label = self.whole_word() if kind == "word" else self.part_of_word(1)
            clip = scaled(self.in_a_room(clip), peak)
            if self.chance(0.7):
                clip += self.background() * peak * from_decibels(self.dice.uniform(-55, -10))
        # A file that is shorter than a clip is padded with zeros.
        if kind == "noise" and self.chance(0.2):
            clip[self.dice.integers(LENGTH) :] = 0
        return np.round(np.clip(clip, -1, 1) * 32767) / 32768, label

    def chance(self, probability: float) -> bool:
        return bool(self.dice.random() < probability)

    def one_of(self, *numbers: int) -> int:
        return numbers[self.dice.integers(len(numbers))]

    def spoken(self) -> Word:
        """A recording, at another pitch and pace, as if by another voice."""
        word = self.words[self.dice.integers(len(self.words))]
        speed = np.exp(self.dice.uniform(-0.15, 0.22))
        moments = np.arange(0, len(word.sound), speed)
        sound = np.interp(moments, np.arange(len(word.sound)), word.sound)
        if self.chance(0.5):
            sound = stretched(sound, min(self.dice.uniform(0.8, 1.7), LENGTH / len(sound)))
        return Word(word.digit, scaled(sound, 1))

    def whole_word(self) -> tuple[Sound, int]:
        word = self.spoken()
        earliest = -moment_of(0.005, word.sound)
        latest = max(LENGTH - 256 - moment_of(0.995, word.sound), 0)
        start = 0 if self.chance(0.15) else int(self.dice.integers(earliest, latest + 1))
        clip = placed(word.sound, start)
        # Digits come in a row, so the end of one or the start of another may show too.
        if self.chance(0.2):
            neighbour = self.part_of_word(0.7)[0] * self.dice.uniform(0.4, 1.5)
            if not neighbour[max(start - 400, 0) : start + len(word.sound) + 400].any():
                clip += neighbour
        return clip, word.digit

    def part_of_word(self, most: float) -> tuple[Sound, int]:
        """A word that the clip cuts. It is named only if nearly all of its energy is there."""
        word = self.spoken()
        heard = most * self.dice.beta(0.6, 0.7)
        if self.chance(0.5):
            start = LENGTH - moment_of(heard, word.sound)
        else:
            start = -moment_of(1 - heard, word.sound)
        return placed(word.sound, start), word.digit if heard > 0.95 else NO_DIGIT

    def colour(self, slope: float, ripple: float) -> Sound:
        """A smooth response over frequency. Both are in decibels, and the slope is per octave."""
        corners = np.linspace(0, OCTAVES[-1], 9)
        decibels = slope * OCTAVES + np.interp(OCTAVES, corners, self.dice.normal(0, ripple, 9))
        return np.asarray(np.exp(decibels * np.log(10) / 20))

    def in_a_room(self, clip: Sound) -> Sound:
        spectrum = np.fft.rfft(clip, 2 * LENGTH) * self.colour(self.dice.normal(0, 2), 3.5)
        if self.chance(0.4):
            echo = self.dice.normal(size=LENGTH) * np.exp(-TIMES / self.dice.uniform(0.005, 0.07))
            echo *= self.dice.uniform(0.1, 1) / np.linalg.norm(echo)
            spectrum *= 1 + np.fft.rfft(echo, 2 * LENGTH)
        return np.fft.irfft(spectrum)[:LENGTH]

    def noise(self) -> Sound:
        white = self.dice.normal(size=2 * len(HERTZ)).view(np.complex128)
        colour = self.colour(self.dice.uniform(-8, 3), self.dice.uniform(0, 8))
        return scaled(np.fft.irfft(white * colour)[:LENGTH], 1)

    def tone(self, hertz: float, harmonics: int) -> Sound:
        multiples = np.arange(1, min(harmonics, RATE / 2 // hertz) + 1)[:, None]
        phases = self.dice.uniform(0, 2 * np.pi, multiples.shape)
        waves = np.sin((2 * np.pi * hertz * multiples * TIMES + phases).astype(np.float32))
        return scaled((waves * self.dice.random(multiples.shape) / multiples).sum(axis=0), 1)

    def background(self) -> Sound:
        """Hiss or rumble that may swell, with the hum of the mains or a microphone's offset."""
        sound = self.noise()
        if self.chance(0.3):
            sound *= np.interp(TIMES, np.linspace(0, TIMES[-1], 6), self.dice.uniform(0.2, 1, 6))
        if self.chance(0.2):
            sound *= from_decibels(self.dice.uniform(-30, 0))
            sound += self.tone(self.one_of(50, 60, 100, 120), self.one_of(1, 3, 12))
        if self.chance(0.1):
            sound += self.dice.normal()
        return sound

    def disturbance(self) -> Sound:
        """Clicks, knocks, rustling and beeps."""
        clip = np.zeros(LENGTH)
        for _ in range(self.dice.integers(1, 5)):
            pitch = np.exp(self.dice.uniform(np.log(100), np.log(3500)))
            sound = self.tone(pitch, self.one_of(1, 4)) if self.chance(0.3) else self.noise()
            seconds = np.exp(self.dice.uniform(np.log(0.0005), np.log(0.8)))
            progress = np.minimum(TIMES / seconds, 1)
            envelopes = [np.exp(-3 * TIMES / seconds), np.sin(np.pi * progress), progress < 1]
            sound *= envelopes[self.dice.integers(3)] * self.dice.uniform(0.1, 1)
            clip += placed(sound, int(self.dice.integers(-500, LENGTH)))
        return clip
