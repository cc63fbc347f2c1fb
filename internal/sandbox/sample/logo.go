package sample

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
)

// Logo returns a PNG of a ring in a colour given as #RRGGBB, or in black for any other text.
func Logo(hexColor string) (File, error) {
	const size, outer, inner = 96, 46, 26
	ink := color.RGBA{A: 255}
	_, _ = fmt.Sscanf(hexColor, "#%02x%02x%02x", &ink.R, &ink.G, &ink.B)
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.Transparent, ink})
	for pixel := range picture.Pix {
		x, y := pixel%size-size/2, pixel/size-size/2
		if squared := x*x + y*y; squared >= inner*inner && squared <= outer*outer {
			picture.Pix[pixel] = 1
		}
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return File{MediaType: PNG, Name: "sample.png", Data: encoded.Bytes()}, err
}
