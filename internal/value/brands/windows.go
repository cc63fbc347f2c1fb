package brands

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// windowsName is the start of a name, with the release if it has one: Microsoft® Windows 10, W10, Windows NT, or 10 alone.
	windowsName = lazily(`(?i)^(?:microsoft(?:\W|\(r\))+)?(w(?:indows|in)?(?:\W|_|\(r\)|\(tm\))*(?:nt\W*)?)?(?:(1[01])(?:$|[ _]|([^.\d])))?`)
	// windowsBuild is a build number of Windows 10 or later.
	windowsBuild = lazily(`\b[12]\d{4}\b`)
	// laterUpdate is an update that only Windows 11 has had.
	laterUpdate = lazily(`(?i)\b2[3-9]h2\b`)
)

// lazily compiles a pattern on first use, which keeps the program's start short.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// System returns an operating system's name, starting with Windows 10 or Windows 11 if it is one of them.
// RMMs abbreviate these names, and Windows 11 often reports itself as 10, which only its build disproves.
// A build alone does not tell a server's system from a workstation's.
func System(name string, isWorkstation bool) string {
	start := windowsName().FindStringSubmatch(name)
	rest, release := strings.Trim(start[3]+name[len(start[0]):], " _"), start[2]
	build := windowsBuild().FindString(rest)
	isBareVersion := start[1] != "" && release == "" && strings.HasPrefix(rest, "10.0")
	isNamed := release != "" && (start[1] != "" || build != "")
	switch {
	case !isNamed && !isBareVersion || strings.Contains(strings.ToLower(rest), "server"):
		return name
	case isBareVersion && (build == "" || !isWorkstation && isServerBuild(build)):
		release = "NT"
	case build >= "22000" || laterUpdate().MatchString(rest):
		release = "11"
	case build == "20348":
		release = "Server"
	case isBareVersion:
		release = "10"
	}
	if start[0] == "Windows "+release+" " || start[0] == "Microsoft Windows "+release+" " {
		return name
	}
	return strings.TrimSpace("Windows " + release + " " + rest)
}

// isServerBuild reports whether Windows Server 2016, 2019, 2022 or 2025 has this build.
func isServerBuild(build string) bool {
	return build == "14393" || build == "17763" || build == "20348" || build == "26100"
}
