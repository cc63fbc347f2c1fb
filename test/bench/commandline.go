package main

import (
	"fmt"
	"strings"
	"time"
)

// commandLine measures the call subcommand, which pays for a whole process each time.
func (b *bench) commandLine() error {
	runs := b.rounds * b.scaled(4)
	b.table("The call subcommand", fmt.Sprintf("Milliseconds from start to exit, the median of %d runs.", runs), "answer", "CPU", "elapsed")
	for _, size := range []int{smallPage, mediumPage, largePage} {
		r, page := b.upstream.page(size)
		var cpu, elapsed []time.Duration
		for range runs {
			cmd, started := b.command(b.ours, "call", r.tool, r.arguments), time.Now()
			output, err := cmd.Output()
			if err != nil {
				return fmt.Errorf("%w: %.300s", err, output)
			}
			elapsed = append(elapsed, time.Since(started))
			cpu = append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			if strings.TrimSpace(string(output)) != page {
				return fmt.Errorf("the output is not the upstream's page: %.300s", output)
			}
		}
		b.row(kilobytes(len(page)), millis(median(cpu)), millis(median(elapsed)))
	}
	return nil
}
