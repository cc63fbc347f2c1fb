package brands_test

import (
	"testing"

	"scalepad-mcp/internal/value/brands"
)

func TestWindowsIsNamedByItsBuild(t *testing.T) {
	for name, want := range map[string]string{
		"Microsoft Windows 10 Pro":     "Microsoft Windows 10 Pro",
		"win11 pro":                    "Windows 11 pro",
		"WINDOWS_10_PRO":               "Windows 10 PRO",
		"Windows 10 Pro (Build 22621)": "Windows 11 Pro (Build 22621)",
		"Windows 10(22621)":            "Windows 11 (22621)",
		"Windows 10.0.22631":           "Windows 11 10.0.22631",
		"Windows 10.0.17763":           "Windows NT 10.0.17763",
		"Windows Server 2025 26100":    "Windows Server 2025 26100",
		"Windows 8.1":                  "Windows 8.1",
		"WatchGuard 10 build 12345":    "WatchGuard 10 build 12345",
		"10.15.7":                      "10.15.7",
		"":                             "",
	} {
		if got := brands.System(name, false); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
