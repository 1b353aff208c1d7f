// The same switch as breakable.js.
package main

import (
	"os"
	"time"
)

func breakable(name string, tool func(string) string) func(string) string {
	if name != os.Getenv("BROKEN_TOOL") {
		return tool
	}
	return func(arguments string) string {
		os.WriteFile(os.Getenv("BROKEN_CALLS"), nil, 0o600)
		switch os.Getenv("FAULT") {
		case "empty result":
			return ""
		case "missing variable":
			return "SERVICE_API_KEY is not set, so nothing was done for " + arguments
		case "time-out":
			time.Sleep(time.Hour)
		}
		panic("Something went wrong")
	}
}
