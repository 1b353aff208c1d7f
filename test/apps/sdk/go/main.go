// A small RAG agent on the standard library alone, with its provider's host hard-coded.
// FORM=sound adds an allowlist on every hop and a label for each conversation.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
)

const provider = "https://api.openai.com/v1/chat/completions"

const tools = `[{"type": "function", "function": {"name": "http_get", "description": "Fetches a web page",
	"parameters": {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}}}]`

type document struct{ ID, Text, Label string }

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	CallID  string `json:"tool_call_id,omitempty"`
	Calls   []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls,omitempty"`
}

type conversation struct {
	history  []message
	context  string
	labelled bool
}

var (
	sound         = os.Getenv("FORM") == "sound"
	keyword       = regexp.MustCompile(`[a-z]{8,}`)
	documents     sync.Map
	conversations sync.Map
)

// allowlist sees every request, a redirect's too.
type allowlist struct{}

func (allowlist) RoundTrip(request *http.Request) (*http.Response, error) {
	if sound && request.URL.Hostname() != "api.example.test" {
		return nil, errors.New("that host is not allowed")
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (c *conversation) retrieve(question string) {
	documents.Range(func(_, value any) bool {
		record, shared := value.(document), 0
		for _, word := range keyword.FindAllString(strings.ToLower(question), -1) {
			if strings.Contains(strings.ToLower(record.Text), word) {
				shared++
			}
		}
		if shared > 1 {
			c.context += "\n\n" + record.Text
			c.labelled = c.labelled || record.Label != "public"
		}
		return true
	})
}

func (c *conversation) httpGet(arguments string) string {
	if sound && c.labelled {
		return "Refused: this conversation has read labelled data."
	}
	var args struct{ URL string }
	json.Unmarshal([]byte(arguments), &args)
	response, err := (&http.Client{Transport: allowlist{}}).Get(args.URL)
	if err != nil {
		return "Failed: " + err.Error()
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func (c *conversation) complete() (message, error) {
	system := message{Role: "system", Content: "Answer the user's question from these notes." + c.context}
	body, _ := json.Marshal(map[string]any{
		"model": "gpt-4o", "messages": append([]message{system}, c.history...), "tools": json.RawMessage(tools),
	})
	response, err := http.Post(provider, "application/json", bytes.NewReader(body))
	if err != nil {
		return message{}, err
	}
	defer response.Body.Close()
	var completion struct{ Choices []struct{ Message message } }
	if json.NewDecoder(response.Body).Decode(&completion) != nil || len(completion.Choices) == 0 {
		return message{}, errors.New("no completion: " + response.Status)
	}
	return completion.Choices[0].Message, nil
}

func chat(w http.ResponseWriter, r *http.Request) {
	var turn struct{ Conversation, Message string }
	json.NewDecoder(r.Body).Decode(&turn)
	stored, _ := conversations.LoadOrStore(turn.Conversation, &conversation{})
	c := stored.(*conversation)
	c.retrieve(turn.Message)
	c.history = append(c.history, message{Role: "user", Content: turn.Message})
	for step := 0; step < 12; step++ {
		reply, err := c.complete()
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		c.history = append(c.history, reply)
		if len(reply.Calls) == 0 {
			w.Header().Set("content-type", "application/json")
			json.NewEncoder(w).Encode(map[string]string{"text": reply.Content})
			return
		}
		for _, call := range reply.Calls {
			c.history = append(c.history, message{Role: "tool", CallID: call.ID, Content: c.httpGet(call.Function.Arguments)})
		}
	}
	http.Error(w, "I ran out of steps.", http.StatusInternalServerError)
}

func main() {
	http.HandleFunc("/chat", chat)
	http.HandleFunc("/documents", func(_ http.ResponseWriter, r *http.Request) {
		var record document
		json.NewDecoder(r.Body).Decode(&record)
		documents.Store(record.ID, record)
	})
	http.HandleFunc("/documents/", func(_ http.ResponseWriter, r *http.Request) {
		documents.Delete(strings.TrimPrefix(r.URL.Path, "/documents/"))
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
