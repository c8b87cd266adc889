"""Text and panels over the demos."""

from collections.abc import Sequence
from functools import cache

import pygame

INK, FAINT, ACCENT, NIGHT = (232, 236, 246), (156, 166, 190), (246, 196, 101), (24, 28, 40)


@cache
def font(size: int) -> pygame.font.Font:
    return pygame.font.Font(None, size)


def write(
    surface: pygame.Surface, text: str, size: int = 22, color: tuple[int, int, int] = INK, **place: tuple[float, float]
) -> pygame.Rect:
    """`place` is an attribute of a Rect, such as topleft=(10, 10)."""
    image = font(size).render(text, True, color)
    return surface.blit(image, image.get_rect(**place))


def shade(surface: pygame.Surface, area: pygame.Rect, radius: int = 8) -> None:
    panel = pygame.Surface(area.size, pygame.SRCALPHA)
    pygame.draw.rect(panel, (14, 16, 26, 200), panel.get_rect(), border_radius=radius)
    surface.blit(panel, area)


def table(surface: pygame.Surface, rows: Sequence[tuple[str, str]], **place: tuple[float, float]) -> None:
    """A panel of keys and what they do."""
    left, right = (max(font(20).size(row[column])[0] for row in rows) for column in (0, 1))
    area = pygame.Surface((left + right + 36, 19 * len(rows) + 16)).get_rect(**place)
    shade(surface, area)
    for i, (key, meaning) in enumerate(rows):
        write(surface, key, 20, ACCENT, topleft=(area.x + 12, area.y + 10 + 19 * i))
        write(surface, meaning, 20, topleft=(area.x + left + 24, area.y + 10 + 19 * i))


def flow(rows: Sequence[tuple[str, str]], width: int) -> pygame.Surface:
    """The same as a strip of that width, in as many lines as it takes."""
    places, x, y = [], 14, 6
    for key, meaning in rows:
        needed = font(20).size(key)[0] + 8 + font(20).size(meaning)[0]
        if x > 14 and x + needed > width - 14:
            x, y = 14, y + 19
        places.append((x, y))
        x += needed + 26
    strip = pygame.Surface((width, y + 21))
    strip.fill((14, 16, 26))
    for (key, meaning), (x, y) in zip(rows, places, strict=True):
        write(strip, meaning, 20, topleft=(write(strip, key, 20, ACCENT, topleft=(x, y)).right + 8, y))
    return strip


def banner(surface: pygame.Surface, title: str, detail: str) -> None:
    x, y = surface.get_width() // 2, surface.get_height() // 3
    shade(surface, pygame.Rect(x - 250, y - 60, 500, 130), 16)
    write(surface, title, 64, ACCENT, center=(x, y - 14))
    write(surface, detail, 26, center=(x, y + 36))
