package names

import "strings"

// SerialKey is empty for the fillers that firmware reports in place of a serial number.
func SerialKey(serial string) string {
	key := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" .-_/", r) {
			return -1
		}
		return r
	}, Fold(serial))
	switch key {
	case "", "tobefilledbyoem", "defaultstring", "systemserialnumber", "chassisserialnumber", "serialnumber", "serial", "oem", "default",
		"none", "null", "na", "unknown", "invalid", "empty", "notspecified", "notavailable", "notapplicable", "notpresent", "tbd",
		"1234567", "12345678", "123456789", "0123456789", "1234567890":
		return ""
	}
	if strings.Trim(key, key[:1]) == "" { // 0000000, XXXXXXX
		return ""
	}
	return key
}
