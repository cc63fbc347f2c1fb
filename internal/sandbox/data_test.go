package sandbox_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/spec"
)

func TestEverySeededRecordKeepsToTheContract(t *testing.T) {
	t.Parallel()
	c, records := newClient(t, small()), 0
	for _, operation := range hostedOperations(t) {
		if operation.Query("cursor") == nil || operation.Method != http.MethodGet || strings.Contains(operation.Route, "{") {
			continue
		}
		if target, _ := validRequest(c, operation); strings.HasSuffix(target, "?") && operation.Query("page_size").Schema.Value.VisitJSON(200.0) == nil {
			records += len(c.all(operation.Route))
		}
	}
	if records < 1000 {
		t.Errorf("only %d records were checked", records)
	}
	c.must("POST", core+"/contacts?page_size=200", "")
	c.must("POST", core+"/members?page_size=200", "")
	for _, quote := range c.Data().Quotes {
		c.get(quoter + "/quotes/" + quote.ID)
	}
	for _, register := range []string{"risks", "action-items"} {
		c.must("POST", cm+"/"+c.Data().Clients[0].ID+"/"+register+"/search", `{"page_size":200}`)
	}
}

func TestWhichIDsProductsShare(t *testing.T) {
	t.Parallel()
	tidy := small()
	tidy.Tidy = true
	c := newClient(t, tidy)
	values := func(path, field string) (found []string) {
		path, clientID, _ := strings.Cut(path, "?client_id=")
		for _, record := range c.all(path, "client_id", clientID) {
			if value := record.Get(field); value.Type != gjson.Null {
				found = append(found, value.String())
			}
		}
		return found
	}
	const clients, hardware, initiatives = core + "/clients", core + "/assets/hardware", "/cs/v2/initiatives"
	tests := []struct {
		from, field, to, key string
		shared               bool
	}{
		{hardware, "client.id", clients, "id", true},
		{core + "/service/tickets", "contract.id", core + "/service/contracts", "id", true},
		{core + "/assets/saas-users", "asset.id", core + "/assets/saas", "id", true},
		{core + "/assets/saas-users", "contact.id", app + "/contacts", "contact_id", true},
		{app + "/clients", "client.client_id", clients, "id", true},
		{app + "/assets/hardware", "id", hardware, "id", false},
		{app + "/assets/hardware", "latest_initiative.id", initiatives, "id", true},
		{app + "/assets/hardware/lifecycles", "serial_number", hardware, "serial_number", true},
		{cs + "/warranty/pricing?client_id=" + c.Data().Clients[0].ID, "hardware_asset_id", hardware, "id", true},
		{cs + "/assets/saas", "saas_asset_id", core + "/assets/saas", "id", false},
		{cs + "/agreements", "id", core + "/service/contracts", "id", false},
		{app + "/tasks", "initiative_links.initiative_name", initiatives, "name", true},
		{cs + "/quotes", "external_id", quoter + "/quotes", "id", true},
		{cm + "/health", "client.id", clients, "id", true},
		{radar + "/clients/devices", "device_id", hardware, "id", true},
		{radar + "/clients/devices", "client.client_id", clients, "id", true},
		{quoter + "/quotes", "client.id", clients, "id", false},
		{quoter + "/items", "category_id", quoter + "/categories", "id", true},
	}
	for _, test := range tests {
		from, to := values(test.from, test.field), values(test.to, test.key)
		if wrong := count(from, func(id string) bool { return slices.Contains(to, id) != test.shared }); wrong > 0 || len(from) == 0 {
			t.Errorf("%s %s in %s: %d of %d are wrong", test.from, test.field, test.to, wrong, len(from))
		}
	}
}

func TestEvenATidyMSPHasGaps(t *testing.T) {
	t.Parallel()
	data := sandbox.New(sandbox.Options{Tidy: true}).Data()
	jobs, names, windows10 := map[*msp.Device]int{}, map[string]int{}, map[*msp.Client]bool{}
	for _, backup := range data.Backups {
		if backup.Matched {
			jobs[backup.Device]++
		}
	}
	for _, device := range data.Devices {
		names[device.Name]++
		if strings.HasPrefix(device.OS, "Windows 10") {
			windows10[device.Client] = true
		}
	}
	devices := func(wanted func(*msp.Device) bool) int { return count(data.Devices, wanted) }
	backups := func(wanted func(*msp.Backup) bool) int { return count(data.Backups, wanted) }
	tests := []struct {
		name           string
		got, low, high int
	}{
		{"clients", len(data.Clients), 150, 150},
		{"devices", len(data.Devices), 12_000, 12_000},
		{"servers with no matched backup", devices(func(d *msp.Device) bool { return d.Type == msp.Server && jobs[d] == 0 }), 12, 48},
		{"devices in several jobs", devices(func(d *msp.Device) bool { return jobs[d] > 1 }), 20, 200},
		{"no warranty date", devices(func(d *msp.Device) bool { return d.Type != msp.Virtual && d.WarrantyEndsAt.IsZero() }), 100, 1200},
		{"prices without a device id", devices(func(d *msp.Device) bool { return d.Renewal != nil && d.Renewal.Unlinked }), 10, 600},
		{"shared serial numbers", devices(func(d *msp.Device) bool { return d.Serial == msp.PlaceholderSerial }), 2, 120},
		{"servers named DC01", names["DC01"], 2, 75},
		{"clients with Windows 10", len(windows10), 75, 125},
		{"failing backups", backups(func(b *msp.Backup) bool { return b.Verdict(data.Today) == msp.OutOfCompliance }), 10, 120},
		{"stale backups", backups(func(b *msp.Backup) bool { return b.LastStatus == "Success" && b.Verdict(data.Today) == msp.NoResults }), 5, 60},
		{"backups that never ran", backups(func(b *msp.Backup) bool { return b.LastStatus == "" }), 5, 60},
		{"unmatched backups with a server's name", backups(func(b *msp.Backup) bool {
			return !b.Matched && b.Device != nil && strings.EqualFold(b.DeviceName, b.Device.Name)
		}), 5, 60},
		{"backups of nothing in Core", backups(func(b *msp.Backup) bool { return b.Device == nil }), 5, 60},
		{"free licences", count(data.Licences, func(l *msp.Licence) bool { return l.SKU.Free }), 50, 300},
		{"unlimited licences", count(data.Licences, func(l *msp.Licence) bool { return l.SKU.Unlimited }), 50, 300},
		{"licences without counts", count(data.Licences, func(l *msp.Licence) bool { return l.Unreported }), 2, 50},
		{"declined initiatives with devices", count(data.Initiatives, func(i *msp.Initiative) bool { return i.Status == "Declined" && len(i.Assets) > 0 }), 5, 60},
		{"clients outside ControlMap", count(data.Clients, func(c *msp.Client) bool { return c.ControlMap == nil }), 50, 100},
		{"clients outside Backup Radar", count(data.Clients, func(c *msp.Client) bool { return !c.InBackupRadar }), 2, 10},
		{"quotes under another name", count(data.Quotes, func(q *msp.Quote) bool { return q.ClientName != q.Client.Name }), 10, 150},
	}
	for _, test := range tests {
		if test.got < test.low || test.got > test.high {
			t.Errorf("%s: %d, want %d to %d", test.name, test.got, test.low, test.high)
		}
	}
}

func TestOptionsDecideTheData(t *testing.T) {
	t.Parallel()
	page := func(options sandbox.Options) answer { return newClient(t, options).get(core + "/assets/hardware") }
	reseeded := small()
	reseeded.Seed = 7
	first := page(small())
	if !bytes.Equal(first.body, page(small()).body) || bytes.Equal(first.body, page(reseeded).body) {
		t.Error("the seed alone must decide the data")
	}
	if cell := first.Get("data.0.address.geo_spatial_coordinates.h3_cell_id").Int(); int64(float64(cell)) == cell {
		t.Errorf("h3_cell_id %d survives a float", cell)
	}
	for _, size := range [][2]int{{1, 1}, {40, 3}, {400, 1000}} {
		data := sandbox.New(sandbox.Options{Clients: size[0], Devices: size[1], Tidy: true}).Data()
		names := map[string]bool{}
		for _, client := range data.Clients {
			names[client.Name] = true
		}
		if len(names) != size[0] || len(data.Devices) != size[1] {
			t.Errorf("asked for %v, got %d names and %d devices", size, len(names), len(data.Devices))
		}
	}
}

func TestFilesAreReal(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	for target, want := range map[string]string{
		app + "/account/logo": "\x89PNG", cs + "/plan/export/pdf": "%PDF-",
		app + "/assets/contacts/export": "PK\x03\x04", app + "/assets/contacts/export?format=Csv": "Name,",
	} {
		got := c.get(target)
		if !bytes.HasPrefix(got.body, []byte(want)) || got.header.Get("Content-Type") == spec.JSON ||
			!strings.HasPrefix(got.header.Get("Content-Disposition"), "attachment; filename=sample.") {
			t.Errorf("%s: %v %.20q", target, got.header, got.body)
		}
	}
}
