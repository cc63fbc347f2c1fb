package sqldb

import (
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// functions lists what a statement may call, so that nothing which a later SQLite adds is open unseen.
const functions = " " +
	"abs char coalesce concat concat_ws format glob hex if ifnull iif instr length like likelihood likely lower ltrim max min " +
	"nullif octet_length printf quote random replace round rtrim sign soundex substr substring trim typeof unicode unlikely upper " +
	"avg count group_concat string_agg sum total " +
	"row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value " +
	"date time datetime julianday unixepoch strftime timediff current_date current_time current_timestamp " +
	"ceil ceiling exp floor ln log log10 log2 mod pi pow power sqrt trunc " +
	"acos asin atan atan2 cos degrees radians sin tan " +
	"-> ->> json json_array json_array_length json_extract json_group_array json_group_object json_insert json_object " +
	"json_quote json_remove json_replace json_set json_type json_valid " +
	refuseNull + " "

func isFunction(name string) bool {
	return strings.Contains(functions, " "+strings.ToLower(name)+" ")
}

// addFunctions defines the function that the null check calls.
func (db *database) addFunctions() error {
	return db.conn.CreateFunction(refuseNull, 0, 0, func(call sqlite3.Context, _ ...sqlite3.Value) {
		db.stop(errNullInNotIn())
		call.ResultError(sqlite3.INTERRUPT)
	})
}
