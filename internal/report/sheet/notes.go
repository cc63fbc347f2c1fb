package sheet

import "strings"

// This file finds the notes and sign-offs below a table.

var notePatterns = lazyPatterns(
	`(?i)^\W*(?:end of (?:report|list|file)\W*$|(?:report )?(?:generated|exported|printed|prepared)(?::| by\b| (?:on|at)(?:\W*$|:|\D*\d)))`,
	`^\p{Lu}\S*(?:(?: (?:&|and|of|the|de))* [\p{Lu}\d]\S*)+$`, // as in "Bank of Ely" or "Latitude 5440"
)

// noteWords mark a note that is capitalised as a name is.
const noteWords = " confidential proprietary internal copyright note price amount page record row item device result report generated updated "

// splitNotes takes off what ends a table and is no record: lines such as "Exported by: Al", and the lone sentences that follow a gap.
func splitNotes(header row, rows []row) (table, notes []row) {
	end, hasSentence := len(rows), false
	for i := len(rows) - 1; i > 0; i-- {
		text := rows[i].firstText()
		isSignOff := rows[i].filled() <= 2 && notePatterns()[0].MatchString(text)
		isLone := header.filled() > 1 && rows[i].filled() == 1 && strings.Contains(text, " ")
		if !isSignOff && !isLone {
			break
		}
		// Lines that hold only names are records that nobody has filled in yet.
		hasSentence = hasSentence || !notePatterns()[1].MatchString(text) || strings.Contains(text, ":") || rows[i].isLabelled(noteWords)
		if followsGap := rows[i].block != rows[i-1].block; isSignOff || followsGap && hasSentence {
			end, hasSentence = i, !followsGap
		}
	}
	return rows[:end], rows[end:]
}
