package main

import (
	"fmt"
	"strings"
	"time"
)

// table starts a Markdown table. Its rows are printed as they are measured.
func (b *bench) table(title, remark string, columns ...string) {
	fmt.Fprintf(b.out, "\n## %s\n\n%s\n\n", title, remark)
	b.row(columns...)
	fmt.Fprintln(b.out, strings.Repeat("| --- ", len(columns))+"|")
}

func (b *bench) row(cells ...string) { fmt.Fprintln(b.out, "| "+strings.Join(cells, " | ")+" |") }

func millis(d time.Duration) string {
	ms := float64(d) / float64(time.Millisecond)
	switch {
	case ms < 1:
		return fmt.Sprintf("%.3f", ms)
	case ms < 100:
		return fmt.Sprintf("%.2f", ms)
	default:
		return fmt.Sprintf("%.0f", ms)
	}
}

func megabytes(bytes int) string { return fmt.Sprintf("%.1f", float64(bytes)/1e6) }

func kilobytes(bytes int) string { return fmt.Sprintf("%.1f KB", float64(bytes)/1e3) }

func ratio[T ~int | ~int64](a, b T) float64 { return float64(a) / float64(b) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

// verdict prints a target, and whether this run met it.
func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": MISSED"
}
