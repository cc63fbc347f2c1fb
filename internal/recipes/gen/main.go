// Command gen writes the recipes as a Markdown page, to the path that it is given.
package main

import (
	"log"
	"os"

	"scalepad-mcp/internal/recipes"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen PATH")
	}
	if err := os.WriteFile(os.Args[1], []byte(recipes.Markdown()), 0o644); err != nil {
		log.Fatal(err)
	}
}
