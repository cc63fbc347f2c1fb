package quoter

import (
	"slices"
	"strings"
)

// Stages returns the stages that a filter's values stand for. Quoter has no plain "won", but three stages of it.
func Stages(values []string) (stages []string) {
	for _, value := range values {
		if strings.EqualFold(value, "won") {
			stages = append(stages, "won-accepted", "won-ordered", "won-fulfilled")
		} else if !slices.Contains(stages, value) {
			stages = append(stages, value)
		}
	}
	return stages
}
