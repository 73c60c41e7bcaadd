package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const eventsPath = "/api/v1/events"

func eventsNow() string { return time.Now().UTC().Format(time.RFC3339) }

type feedEvent struct {
	ID, Type string
	Data     rig.JSON
}

// feedReader keeps a cursor.
type feedReader struct {
	t      *testing.T
	api    *rig.Client
	cursor string
}

// next waits for one event of each type, in that order.
func (r *feedReader) next(types ...string) (events []feedEvent) {
	r.t.Helper()
	rig.Eventually(r.t, func() error {
		var page rig.Page[feedEvent]
		r.api.Get(eventsPath + "?cursor=" + r.cursor).Want(200).Decode(&page)
		if events, r.cursor = append(events, page.Items...), page.NextCursor; len(events) < len(types) {
			return fmt.Errorf("got %v, want %v", events, types)
		}
		return nil
	})
	for i, e := range events {
		if i >= len(types) || e.Type != types[i] {
			r.t.Fatalf("got %v, want %v", events, types)
		}
	}
	return events
}

func (e feedEvent) want(t *testing.T, fields rig.JSON) {
	t.Helper()
	for name, value := range fields {
		if fmt.Sprint(e.Data[name]) != fmt.Sprint(value) {
			t.Errorf("%s: %s is %v, want %v", e.Type, name, e.Data[name], value)
		}
	}
}

// liveIDs opens the live stream, and returns the place and the click id of its next click.
func liveIDs(t *testing.T, in *rig.Installation, key, lastID string) func() (place, click string) {
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	t.Cleanup(cancel)
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, in.Consoles[0].URL()+"/api/v1/workspace/clicks/live", http.NoBody)
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := http.DefaultClient.Do(request)
	sheetCheck(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() (place, click string) {
		for lines.Scan() {
			if id, ok := strings.CutPrefix(lines.Text(), "id: "); ok {
				place = id
			} else if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				var c struct{ ID string }
				sheetCheck(t, json.Unmarshal([]byte(data), &c))
				return place, c.ID
			}
		}
		t.Fatalf("the stream ended: %s, %v", response.Status, lines.Err())
		return "", ""
	}
}

func TestTheEventFeed(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		owner := accountsInvite(t, in.API(t), accountsWorkspace(t, in.API(t)), "owner")
		keyID, key := owner.newKey(rig.JSON{})
		_, readOnly := owner.newKey(rig.JSON{"read_only": true})
		api := in.API(t).As(key)
		feed := &feedReader{t: t, api: api}
		api.Get(eventsPath+"?types=link.click").WantProblem(422, "link.clicked")
		api.Get(eventsPath+"?cursor=1").WantProblem(422, "cursor")

		live := liveIDs(t, in, key, "")
		l := api.CreateLink(rig.JSON{"url": "https://example.com/first", "external_id": "order-7", "metadata": rig.JSON{"crm": 9}})
		api.Patch(rig.LinkPath(l.Code), rig.JSON{"url": "https://example.com/second"}).Want(200)
		made := feed.next("link.created", "link.updated")
		made[0].want(t, rig.JSON{"url": "https://example.com/first", "version": 1, "short_url": l.ShortURL})
		made[1].want(t, rig.JSON{"url": "https://example.com/second", "version": 2})

		in.Open(t, l.Code).Want(302)
		in.Open(t, l.Code, rig.UserAgent(rig.IPhone)).Want(302)
		clicks := feed.next("link.clicked", "link.clicked")
		clicks[0].want(t, rig.JSON{"external_id": "order-7", "metadata": rig.JSON{"crm": 9}})
		logged := rig.List[rig.JSON](api, rig.LinkPath(l.Code)+"/clicks")
		clicks[0].want(t, logged[1])
		clicks[1].want(t, logged[0])
		place, first := live()
		_, second := liveIDs(t, in, key, place)()
		sheetWant(t, []string{first, second}, fmt.Sprint(logged[1]["id"]), fmt.Sprint(logged[0]["id"]))

		api.Delete(rig.LinkPath(l.Code)).Want(204)
		api.Post(rig.LinkPath(l.Code)+"/restore", nil).Want(200)
		feed.next("link.deleted", "link.restored")
		order := api.Post(conversionsPath, rig.JSON{"code": l.Code, "external_id": "A-1", "amount": "59.9", "currency": "CNY"}).Want(201).Text("id")
		api.Delete(conversionsPath + "/" + order).Want(204)
		sale := feed.next("conversion.created", "conversion.deleted")
		sale[0].want(t, rig.JSON{"id": order, "amount": "59.90", "deleted": nil, "link": rig.JSON{"external_id": "order-7", "metadata": rig.JSON{"crm": 9}}})
		sale[1].want(t, rig.JSON{"id": order, "external_id": "A-1", "deleted": true})

		job := startSheetJob(api, campaignsPath, "phone\n13866660001\n", map[string]string{"template": "https://example.com/o?u={phone}"}).wait(t, 1, 0)
		sent := feed.next("link.created", "campaign.finished")
		sent[0].want(t, rig.JSON{"url": "https://example.com/o?u=13866660001", "campaign": job.ID})
		sent[1].want(t, rig.JSON{"id": job.ID, "state": "done", "created": 1})
		code := fmt.Sprint(sent[0].Data["code"])
		in.Open(t, code, rig.Header("Referer", "https://mail.example/annabel")).Want(302)
		feed.next("link.clicked")[0].want(t, rig.JSON{"referrer": "https://mail.example/annabel", "campaign": job.ID})
		api.Post(conversionsPath, rig.JSON{"code": code, "external_id": "annabel-2"}).Want(201)
		feed.next("conversion.created")[0].want(t, rig.JSON{"external_id": "annabel-2", "code": code})
		wantNone(t, "a read-only key's feed", string(api.As(readOnly).Get(eventsPath).Want(200).Body), code, "13866660001", "annabel")
		api.Post(recipientsPath+"/erase", rig.JSON{"value": "13866660001"}).Want(200)
		wantNone(t, "the feed after an erasure", string(api.Get(eventsPath).Want(200).Body), "13866660001", "annabel")
		feed.next("link.deleted")
		api.Delete("/api/v1/groups/" + job.Group)
		feed.next("group.deleted")[0].want(t, rig.JSON{"group": job.Group})

		file := filepath.Join(t.TempDir(), "cursor")
		for _, want := range []int{3, 0} {
			if out := in.Run(t, "events", "--key", key, "--types", "link.clicked", "--cursor-file", file).WantSuccess(); strings.Count(out, `"link.clicked"`) != want {
				t.Errorf("the command printed %s, want %d clicks", out, want)
			}
		}

		command := func(args ...string) rig.Result {
			return in.Run(t, append([]string{"webhook", "--key", key}, args...)...)
		}
		secret := command("create", "http://"+rig.FreeAddr(t), "--types", "link.clicked").WantSuccess()
		id := strings.Fields(strings.Split(command("list").WantSuccess(), "\n")[1])[0]
		command("test", id).WantFailure("connection refused")
		command("replay", id, "8d").WantFailure("7 days")
		command("replay", id, "1h").WantSuccess()
		if rotated := command("rotate", id).WantSuccess(); rotated == secret || !strings.HasPrefix(rotated, "whsec_") {
			t.Errorf("the secret %s became %s", secret, rotated)
		}
		hook := "/api/v1/webhooks/" + id
		owner.do("DELETE", "/api/v1/keys/"+keyID, nil).Want(204)
		sheetWant(t, []string{owner.do("POST", hook+"/test", nil).Text("failure")}, "key_ended")
		owner.do("POST", hook+"/rotate", nil).Want(200)
		sheetWant(t, []string{owner.do("POST", hook+"/test", nil).Text("failure")}, "unreachable")
		owner.do("DELETE", hook, nil).Want(204)
	})
}

// TestReadersOfTheFeedSurviveAKill follows the same clicks by webhook, by the
// command, and by the example consumer of the Kafka topic.
func TestReadersOfTheFeedSurviveAKill(t *testing.T) {
	t.Parallel()
	const people, bots = 12, 5
	topic, example := rig.Unique("events"), filepath.Join(t.TempDir(), "eventcount")
	rig.Run(t, exec.CommandContext(t.Context(), "go", "build", "-o", example, rig.Path("pkg/eventcount"))).WantSuccess()
	in := rig.Start(t, rig.Cluster, rig.Copies(1), rig.Flags("--kafka-events-topic", topic, "--webhook-networks", "127.0.0.1", "--trusted-proxies", "127.0.0.1"))
	t.Cleanup(func() {
		in.Kill()
		_, err := in.Kafka(t).DeleteTopics(context.WithoutCancel(t.Context()), &kafka.DeleteTopicsRequest{Topics: []string{topic}})
		sheetCheck(t, err)
	})
	var accepted sync.Map
	var up atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Events []feedEvent }
		if json.NewDecoder(r.Body).Decode(&body) != nil || !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		for _, e := range body.Events {
			accepted.Store(e.ID, true)
		}
	}))
	t.Cleanup(receiver.Close)
	api, console := in.API(t), in.Consoles[0]
	hook := "/api/v1/webhooks/" + api.Post("/api/v1/webhooks", rig.JSON{"url": receiver.URL, "types": []string{"link.clicked"}}).Want(201).Text("id")
	follow := in.Command(t, "events", "--follow", "--types", "link.clicked")
	output, err := follow.StdoutPipe()
	sheetCheck(t, err, follow.Start())
	t.Cleanup(func() { _, _ = follow.Process.Kill(), follow.Wait() })
	printed := bufio.NewScanner(output)

	// The first click is taken for a scanner's, until it leads to an order.
	l := api.CreateLink(rig.JSON{"url": "https://example.com/", "click_id_param": "hl"})
	stale := rig.UserAgent(strings.Replace(rig.Desktop, "131", "79", 1))
	_, suspect, _ := strings.Cut(in.Open(t, l.Code, rig.From("54.160.1.1"), stale).Want(302).Location(), "hl=")
	printed.Scan()
	api.WaitClicks(l.Code, 0, 1)
	api.Post(conversionsPath, rig.JSON{"click_id": suspect, "external_id": "A-1"}).Want(201)
	rig.Eventually(t, func() error {
		if state := api.Get(hook); state.JSON()["last_error"] == nil {
			return errors.New(state.String())
		}
		return nil
	})
	console.Kill()
	up.Store(true)
	for i := range people + bots - 1 {
		agent := rig.Desktop
		if i < bots {
			agent = rig.Preview
		}
		in.Open(t, l.Code, rig.UserAgent(agent), rig.From(fmt.Sprintf("10.0.%d.1", i))).Want(302)
	}
	console.Start(t)
	api.WaitClicks(l.Code, people, bots)
	for n := range people + bots {
		var e feedEvent
		if n > 0 {
			printed.Scan()
		}
		sheetCheck(t, json.Unmarshal(printed.Bytes(), &e))
		rig.Eventually(t, func() error {
			if _, ok := accepted.Load(e.ID); !ok {
				return fmt.Errorf("the webhook lacks %v", e)
			}
			return nil
		})
		accepted.Delete(e.ID)
	}
	want := fmt.Sprintf("%s\t%d people\t%d bots\n", l.ShortURL, people, bots)
	rig.Eventually(t, func() error {
		if got := rig.Run(t, exec.CommandContext(t.Context(), example, "-brokers", in.Servers.Kafka, "-topic", topic)); got.Stdout != want {
			return fmt.Errorf("the example gave %v, want %s", got, want)
		}
		return nil
	})
}
