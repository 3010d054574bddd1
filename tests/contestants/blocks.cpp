// A student's Unlocking Blocks program. It is right unless it is compiled with one of these:
//   -DWINDOW=N  no piece gets further than N from the first piece
//   -DQUEUE=N   room for N states                 -DHASH=N  N slots, and no collision check
#include <algorithm>
#include <array>
#include <iostream>
#include <set>
#include <vector>
using namespace std;

#ifndef WINDOW
#define WINDOW 30
#endif
constexpr int SIDE = 2 * WINDOW + 1, STATES = SIDE * SIDE * SIDE * SIDE;
#ifndef QUEUE
#define QUEUE STATES
#endif
#ifndef HASH
#define HASH STATES
#endif

using State = array<int, 6>;  // Each piece's x and y, less the first piece's.
const int PAIRS[3][2] = {{0, 1}, {0, 2}, {1, 2}};
set<pair<int, int>> hits[3];
int low[3][2], high[3][2];

int main() {
    vector<pair<int, int>> pieces[3];
    for (auto& piece : pieces) { int cells; cin >> cells; piece.resize(cells); }
    for (auto& piece : pieces) for (auto& [x, y] : piece) cin >> x >> y;
    for (int p = 0; p < 3; p++) {
        low[p][0] = low[p][1] = 99, high[p][0] = high[p][1] = -99;
        for (auto [x, y] : pieces[PAIRS[p][0]]) for (auto [u, v] : pieces[PAIRS[p][1]]) {
            hits[p].insert({x - u, y - v});
            low[p][0] = min(low[p][0], x - u), high[p][0] = max(high[p][0], x - u);
            low[p][1] = min(low[p][1], y - v), high[p][1] = max(high[p][1], y - v);
        }
    }
    vector<bool> seen(HASH);
    vector<pair<State, int>> waiting{{State{}, 0}};
    for (size_t head = 0; head < waiting.size() && head < QUEUE; head++) {
        auto [now, steps] = waiting[head];
        bool legal = true, apart = true;
        for (int p = 0; p < 3; p++) {
            int a = 2 * PAIRS[p][0], b = 2 * PAIRS[p][1], x = now[b] - now[a], y = now[b + 1] - now[a + 1];
            legal &= !hits[p].count({x, y});
            apart &= x < low[p][0] || x > high[p][0] || y < low[p][1] || y > high[p][1];
        }
        if (!legal) continue;
        if (apart) return cout << steps << "\n", 0;
        for (int moved = 0; moved < 6; moved++) for (int by : {1, -1}) {
            State then = now;
            if (moved < 2) then[moved + 2] -= by, then[moved + 4] -= by;
            else then[moved] += by;
            if (any_of(then.begin(), then.end(), [](int at) { return abs(at) > WINDOW; })) continue;
            int code = 0;
            for (int i = 2; i < 6; i++) code = code * SIDE + then[i] + WINDOW;
            if (!seen[code % HASH]) seen[code % HASH] = true, waiting.push_back({then, steps + 1});
        }
    }
    cout << "-1\n";
}
