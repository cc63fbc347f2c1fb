package limits_test

import (
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/access/oauth"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/report/review"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/ratelimit"
	"scalepad-mcp/internal/serve/cli"
	"scalepad-mcp/internal/serve/httpserver"
	"scalepad-mcp/internal/serve/mcpserver"
	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/tool/brief"
	"scalepad-mcp/internal/tool/prompts"
	"scalepad-mcp/internal/tool/search"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
	"scalepad-mcp/internal/write"
	"scalepad-mcp/internal/write/apply"
	"scalepad-mcp/internal/write/approve"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/plan"
	"scalepad-mcp/test/harness"
)

// messageDepth is the SDK's limit, which it does not export. TestNesting holds the binary to it.
const messageDepth = 1000

// limit is a row of the table: its first cell, and its values, each an int or a time.Duration.
type limit struct {
	what   string
	values []any
}

func TestTheTableStatesTheCodesValues(t *testing.T) {
	t.Parallel()
	stated := map[string][]any{}
	_, table, _ := strings.Cut(readFile(t, "docs", "limits.md"), "| --- | --- | --- |")
	for row := range strings.Lines(table) {
		if cells := strings.Split(row, "|"); len(cells) > 3 && strings.TrimSpace(cells[2]) != "" {
			stated[strings.TrimSpace(cells[1])] = quantities(t, cells[2])
		}
	}
	for _, limit := range inTheCode(t) {
		if !slices.Equal(stated[limit.what], limit.values) {
			t.Errorf("%s: the table has %v, the code %v", limit.what, stated[limit.what], limit.values)
		}
		delete(stated, limit.what)
	}
	if len(stated) > 0 {
		t.Errorf("nothing checks %v", stated)
	}
}

func inTheCode(t *testing.T) []limit {
	cfg, tools := defaults(t), catalog.Load()
	private := func(file, name string) any { return unexported(t, file, name) }
	upload := func(name string) int {
		tool, _ := tools.Lookup("scalepad_" + name)
		return tool.Operation().MaxUploadBytes
	}
	return []limit{
		{"HTTP body", []any{httpserver.MaxBodyBytes}},
		{"The memory budget, without `GOMEMLIMIT`", []any{memory.DefaultBytes}},
		{"How much of a large answer a client must read; in what time", []any{httpserver.ReadStep, httpserver.ReadStepTimeout}},
		{"HTTP headers", []any{httpserver.MaxHeaderBytes}},
		{"Time to send the headers; the whole request", []any{httpserver.HeaderTimeout, httpserver.RequestTimeout}},
		{"A line on stdio", []any{mcpserver.MaxLineBytes}},
		{"Arguments that `call` reads from stdin", []any{cli.MaxArgumentBytes}},
		{"Nesting of a message", []any{messageDepth}},
		{"Calls in flight over HTTP, `MCP_MAX_IN_FLIGHT`", []any{cfg.HTTP.MaxInFlight}},
		{"Calls in flight for one tenant, `MCP_MAX_IN_FLIGHT_PER_TENANT`", []any{cfg.HTTP.MaxInFlightPerTenant}},
		{"Calls in flight on stdio", []any{mcpserver.MaxStdioCalls}},
		{"Age of a signature, either way", []any{access.SignatureWindow}},
		{"Wait for the OAuth issuer", []any{oauth.IssuerTimeout}},
		{"Nesting of arguments", []any{jsonvalue.MaxDepth}},
		{"Names in one object; bytes in a name", []any{jsonvalue.MaxNames, jsonvalue.MaxNameBytes}},
		{"Characters, or exponent, of a number", []any{private("scalepad/schema/scalar.go", "maxDigits")}},
		{"Markdown for a rich-text field: lines; size; nesting", []any{richtext.MaxLines, richtext.MaxBytes, richtext.MaxDepth}},
		{"Fields in `select`", []any{page.MaxSelected}},
		{"Filters of one call, as JSON", []any{call.MaxFilterBytes}},
		{"The address sent to ScalePad", []any{call.MaxURLBytes}},
		{"An upload: the logo; evidence or an action item's document; any other", []any{upload("lm_account_logo_upload"), upload("cm_action_items_upload_document"), upload("lm_initiatives_attachments_create")}},
		{"The words of a search", []any{search.MaxQueryBytes}},
		{"Characters in a prompt's argument", []any{prompts.MaxArgumentLength}},
		{"A whole call, `MCP_CALL_TIMEOUT`", []any{cfg.CallTimeout}},
		{"One attempt, `SCALEPAD_TIMEOUT`", []any{cfg.Timeout}},
		{"Attempts at one request", []any{private("scalepad/retry.go", "maxAttempts")}},
		{"Requests for one key, `SCALEPAD_RATE_LIMIT`; their window", []any{cfg.RateLimit, private("scalepad/client.go", "rateWindow")}},
		{"A pause that ScalePad asks for", []any{ratelimit.MaxPause}},
		{"A JSON answer, decompressed", []any{scalepad.MaxJSONBytes}},
		{"A download, decompressed", []any{scalepad.MaxFileBytes}},
		{"An error's body; its entries; each of their texts", []any{private("scalepad/body.go", "maxErrorBytes"), private("scalepad/errors.go", "maxEntries"), private("scalepad/errors.go", "maxEntryBytes")}},
		{"A result, `MCP_MAX_RESULT_BYTES`; its lowest setting", []any{cfg.MaxResultBytes, config.MinResultBytes}},
		{"Completions in one answer", []any{private("serve/mcpserver/prompts.go", "maxCompletions")}},
		{"Steps of a batch", []any{write.MaxSteps}},
		{"Requests of one write; their arguments", []any{write.MaxWrites, plan.MaxBytes}},
		{"Rows of a batch's `for_each`; their size", []any{query.MaxRows, query.MaxRowBytes}},
		{"Time to approve a plan", []any{approve.Lifetime}},
		{"Plans that wait for approval; their requests", []any{approve.MaxWaiting, approve.MaxWaitingWrites}},
		{"Time in which the same call carries on an unfinished write", []any{apply.RepeatWindow}},
		{"Writes kept in the journal", []any{journal.Lifetime}},
		{"Sources; characters in a source's name", []any{query.MaxSources, query.MaxNameLength}},
		{"Records of all sources; their size, compressed", []any{load.MaxRows, load.MaxBytes}},
		{"Rows of a source's `for_each`; their size", []any{query.MaxForEachRows, private("query/sources.go", "maxForEachBytes")}},
		{"Failed rows of a source's `for_each`", []any{private("query/sources.go", "maxFailedReads")}},
		{"Pages in a row with no new record", []any{private("query/load/chain.go", "maxIdlePages")}},
		{"Fields of one source", []any{load.MaxFields}},
		{"SQL; its result columns; its nested brackets", []any{sqldb.MaxSQLBytes, sqldb.MaxResultColumns, sqldb.MaxDepth}},
		{"A `LIKE` pattern", []any{sqldb.MaxPatternBytes}},
		{"One statement's time; memory; largest value", []any{sqldb.MaxDuration, sqldb.MaxMemory, sqldb.MaxValueBytes}},
		{"Statements at once; for one tenant", []any{sqldb.MaxRunning, sqldb.MaxRunningPerTenant}},
		{"Loads of one tenant that go on after their call; for how long", []any{load.MaxBackground, load.MaxAge}},
		{"The shared cache, `MCP_CACHE_URL`", []any{load.StoreBytes}},
		{"Age of a loaded list, from its end; of a load that is still called for", []any{load.MaxAge, load.MaxResumedAge}},
		{"A brief; items in one of its lists", []any{brief.MaxBytes, private("tool/brief/render.go", "maxListItems")}},
		{"Days of backup history in a brief", []any{private("query/tables/backups.go", "maxHistoryDays")}},
		{"A file or pasted rows; a workbook, unpacked", []any{sheet.MaxFileBytes, sheet.MaxUnpackedBytes}},
		{"Its rows; columns; cells", []any{sheet.MaxRows, sheet.MaxColumns, sheet.MaxCells}},
		{"Rows of a saved file; their cells", []any{sheet.MaxSavedRows, sheet.MaxSavedBytes}},
		{"A link to a file", []any{private("tool/link.go", "maxLinkBytes")}},
		{"Years in a review's period; its logo", []any{review.MaxYears, review.MaxLogoBytes}},
		{"Blocks of a report; a block's text; columns; points of a line", []any{review.MaxBlocks, review.MaxTextBytes, review.MaxColumns, review.MaxPoints}},
		{"Rows of a block's table; bars of its chart", []any{review.MaxTableRows, review.MaxBars}},
		{"The shortest signing secret", []any{config.MinSecretBytes}},
		{"Tenants, and users, with metrics of their own, `MCP_TENANT_METRICS`; idle time after which one makes room", []any{cfg.TenantMetrics, telemetry.IdleAfter}},
		{"Label sets of one metric", []any{private("telemetry/export.go", "maxSeries")}},
		{"Time to flush telemetry at exit", []any{telemetry.FlushTimeout}},
	}
}

func defaults(t *testing.T) *config.Config {
	t.Helper()
	cfg, err := config.Load(t.Context(), envconfig.MapLookuper(map[string]string{
		"MCP_TRANSPORT": "http", "CONDUIT_S2S_SECRET": harness.Secret, "SCALEPAD_SANDBOX": "1",
	}))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// quantities reads a cell such as "8 s; 128 MiB; 2,000".
func quantities(t *testing.T, cell string) []any {
	sizes := map[string]int{"": 1, "bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20}
	times := map[string]time.Duration{"s": time.Second, "min": time.Minute, "h": time.Hour}
	var values []any
	for quantity := range strings.SplitSeq(cell, ";") {
		digits, unit, _ := strings.Cut(strings.TrimSpace(quantity), " ")
		n, err := strconv.Atoi(strings.ReplaceAll(digits, ",", ""))
		if err != nil {
			t.Fatal(err)
		}
		if duration, ok := times[unit]; ok {
			values = append(values, time.Duration(n)*duration)
		} else {
			values = append(values, n*sizes[unit])
		}
	}
	return values
}

// unexported reads a constant, a whole number or a count of seconds, from its source file under internal.
func unexported(t *testing.T, file, name string) any {
	declared := regexp.MustCompile(`(?m)^(?:const |\t)` + name + ` +=(.+)$`).FindStringSubmatch(readFile(t, "internal", file))
	if declared == nil {
		t.Fatalf("%s declares no %s", file, name)
	}
	number, _, inSeconds := strings.Cut(declared[1], "* time.Second")
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, number)
	if err != nil {
		t.Fatal(err)
	}
	value, _ := constant.Int64Val(result.Value)
	if inSeconds {
		return time.Duration(value) * time.Second
	}
	return int(value)
}

func readFile(t *testing.T, folder, file string) string {
	text, err := os.ReadFile(filepath.Join(harness.Root(t), folder, file))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
