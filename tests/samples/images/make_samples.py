"""Writes the images here with Pillow, so that the tests read what another program wrote."""

import numpy
from PIL import Image

grey = numpy.array([[0, 1, 2], [3, 2, 1]], "uint8")
colour = numpy.arange(24, dtype="uint8").reshape(2, 3, 4)
Image.fromarray(grey).save("grey.png")
Image.fromarray(grey).save("grey.bmp")
Image.fromarray(grey > 1).save("bits.png")
Image.fromarray(grey.astype("uint16") * 1000).save("deep.png")
Image.fromarray(colour[..., :2]).save("grey_alpha.png")
Image.fromarray(colour[..., :3]).save("rgb.png")
Image.fromarray(colour[..., :3]).save("rgb.bmp")
Image.fromarray(colour).save("rgba.png")
Image.fromarray(numpy.array([[[1, 2, 3], [1, 2, 4]]], "uint8")).save("keyed.png", transparency=(1, 2, 3))
indexed = Image.fromarray(grey, "P")
indexed.putpalette(range(10, 130, 10))
indexed.save("palette.png")
indexed.save("palette_alpha.png", transparency=bytes([0, 128]))
Image.new("RGB", (9, 8), (200, 100, 50)).save("rgb.jpg", quality=100, optimize=True)
Image.new("L", (9, 8), 77).save("grey.jpg", quality=100, progressive=True)
