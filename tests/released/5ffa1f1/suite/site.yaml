# A site with each of the five rules.
map:
  dimensions: [5, 3]
  obstacles: [[1, 1], [3, 1]]
  one_way:
    - [[0, 0], [1, 0]]
    - [[2, 0], [2, 1]]
  closed:
    - {cell: [2, 1], from: 0, to: 2}
agents:
  - {name: a, start: [1, 0], goal: [0, 0], deadline: 9}
  - {name: b, start: [4, 0], potentialGoals: &docks [[2, 2], [4, 2]], release: 2}
  - {name: c, start: [0, 1], potentialGoals: *docks}
