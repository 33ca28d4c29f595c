// SPDX-License-Identifier: GPL-2.0

// Goroutines that encode JSON, grow their stacks and keep the collector busy.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"sort"
	"strconv"
)

type node struct {
	Name     string
	Children []*node
}

func grow(depth, seed int) *node {
	made := &node{Name: strconv.Itoa(seed)}
	for i := 0; depth > 0 && i < 3; i++ {
		made.Children = append(made.Children, grow(depth-1, seed*7%1009+i))
	}
	return made
}

func (n *node) names(into []string) []string {
	for _, child := range n.Children {
		into = child.names(into)
	}
	return append(into, n.Name)
}

func serve(seed int, answers chan<- string) {
	var decoded node

	text, err := json.Marshal(grow(5, seed))
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if err != nil {
		log.Fatal(err)
	}
	names := decoded.names(nil)
	sort.Strings(names)
	answers <- names[0]
}

func main() {
	const workers = 4

	rounds, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	answers := make(chan string)
	for round := 0; round < rounds; round++ {
		for i := 0; i < workers; i++ {
			go serve(round+i, answers)
		}
		for i := 0; i < workers; i++ {
			fmt.Println(<-answers)
		}
	}
}
