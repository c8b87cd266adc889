"""Making an image ready to be turned: zoomed, and with all its transparency as alpha."""

import pygame
from pygame.transform import flip, scale, smoothscale

BORDER = 2  # clear pixels round a smoothed image, for its edge to fade into
CLEAR = (0, 0, 0, 0)


def copy_of(surface: pygame.Surface) -> pygame.Surface:
    """Several times quicker than `Surface.copy`, for a small one."""
    return flip(surface, False, False)  # keywords would make it two thirds slower


def zoomed_size(image: pygame.Surface, zoom: float) -> list[int]:
    return [max(round(side * zoom), 1) for side in image.get_size()]


def with_alpha(image: pygame.Surface, border: int = 0) -> pygame.Surface:
    """Copy an image's colours exactly, in a clear border. Its colour key and its opacity become alpha."""
    solid = copy_of(image)
    opacity = image.get_alpha()
    if opacity is not None and opacity < 255:  # blitting would apply it twice to an image with a palette
        solid.set_alpha(255)
    framed = pygame.Surface((image.get_width() + 2 * border, image.get_height() + 2 * border), pygame.SRCALPHA)
    framed.blit(solid, (border, border))
    if (key := image.get_colorkey()) is not None and image.get_masks()[3]:  # plain pygame's blit overlooks it
        pygame.mask.from_threshold(framed, key, (1, 1, 1, 255)).to_surface(framed, setcolor=CLEAR, unsetcolor=None)
    if opacity is not None and opacity < 255:
        framed.fill((255, 255, 255, opacity), special_flags=pygame.BLEND_RGBA_MULT)
    return framed


def crisp(image: pygame.Surface, zoom: float) -> pygame.Surface:
    """Zoom it with no colour that it does not have."""
    return scale(with_alpha(image), zoomed_size(image, zoom))


def smoothed(image: pygame.Surface, zoom: float) -> pygame.Surface:
    """Zoom it smoothly, in a clear border."""
    framed = _bled(with_alpha(image, BORDER))
    size = zoomed_size(framed, zoom)
    while framed.get_size() != tuple(size):
        # By halves at most, so that every clear pixel that is mixed with a solid one has been given its colour.
        step = [max(wanted, (side + 1) // 2) for wanted, side in zip(size, framed.get_size(), strict=True)]
        framed = _bled(smoothscale(framed, step))
    return framed


def _bled(image: pygame.Surface) -> pygame.Surface:
    """Give each clear pixel the colour of those beside it, or smoothing would mix black into the edge."""
    bled = pygame.Surface(image.get_size(), pygame.SRCALPHA)
    shown = pygame.mask.from_surface(image, 0)
    for offset in ((-1, -1), (-1, 1), (1, -1), (1, 1), (-1, 0), (1, 0), (0, -1), (0, 1)):
        shown.to_surface(bled, setsurface=image, unsetcolor=None, dest=offset)
    bled.fill((255, 255, 255, 0), special_flags=pygame.BLEND_RGBA_MULT)
    return shown.to_surface(bled, setsurface=image, unsetcolor=None)
