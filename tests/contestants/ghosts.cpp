// A student's Halloween program. It is right unless it is compiled with one of these:
//   -DQUEUE=N   a circular queue of N states      -DHASH=N  N slots, and no collision check
//   -DDEPTH=T   the depth is kept in the type T   -DCELLS=N room for N floor cells
//   -DSTALE=N   only the first N marks are cleared between cases
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>
using namespace std;

constexpr int STATES = 1 << 21;
#ifndef QUEUE
#define QUEUE STATES
#endif
#ifndef HASH
#define HASH STATES
#endif
#ifndef DEPTH
#define DEPTH int
#endif
#ifndef CELLS
#define CELLS 125
#endif
#ifndef STALE
#define STALE STATES
#endif

struct Entry { int state; DEPTH depth; } waiting[QUEUE];
bool seen[HASH];

int pack(int a, int b, int c) { return a << 14 | b << 7 | c; }
bool clash(int a, int b, int a2, int b2) { return a2 == b2 || (a2 == b && b2 == a); }

int solve(const string& text, int width) {
    // A ghost that is absent stays on a cell of its own: 0, 1 or 2.
    vector<vector<int>> moves(3 + CELLS);
    vector<int> id(text.size());
    int cells = 3, start[] = {0, 1, 2}, goal[] = {0, 1, 2};
    for (int ghost : start) moves[ghost] = {ghost};
    for (size_t at = 0; at < text.size(); at++) if (text[at] != '#') id[at] = cells++;
    for (size_t at = 0; at < text.size(); at++) {
        if (!id[at]) continue;
        for (int by : {0, 1, -1, width, -width}) if (id[at + by]) moves.at(id[at]).push_back(id[at + by]);
        if (islower(text[at])) start[text[at] - 'a'] = id[at];
        if (isupper(text[at])) goal[text[at] - 'A'] = id[at];
    }
    fill_n(seen, min(HASH, STALE), false);
    int head = 0, tail = 1;
    waiting[0] = {pack(start[0], start[1], start[2]), 0};
    while (head < tail) {
        Entry now = waiting[head++ % QUEUE];
        if (now.state == pack(goal[0], goal[1], goal[2])) return now.depth;
        int a = now.state >> 14, b = now.state >> 7 & 127, c = now.state & 127;
        for (int a2 : moves[a]) for (int b2 : moves[b]) for (int c2 : moves[c]) {
            int then = pack(a2, b2, c2);
            if (seen[then % HASH] || clash(a, b, a2, b2) || clash(a, c, a2, c2) || clash(b, c, b2, c2)) continue;
            seen[then % HASH] = true;
            waiting[tail++ % QUEUE] = {then, static_cast<DEPTH>(now.depth + 1)};
        }
    }
    return -1;
}

int main() {
    int width, height, ghosts;
    while (cin >> width >> height >> ghosts && width) {
        string text, row;
        getline(cin, row);
        while (height-- && getline(cin, row)) text += row;
        cout << solve(text, width) << "\n";
    }
}
