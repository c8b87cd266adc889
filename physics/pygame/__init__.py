"""Drawing a world with pygame: a view, debug drawing, sprites, outlines from images, and recording."""

from physics.pygame.drawing import draw
from physics.pygame.gifs import save_gif
from physics.pygame.recording import record, screenshot
from physics.pygame.sprites import BodySprite, blit
from physics.pygame.tracing import outline
from physics.pygame.view import View

__all__ = ["BodySprite", "View", "blit", "draw", "outline", "record", "save_gif", "screenshot"]
