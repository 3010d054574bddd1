# A small warehouse: two racks, with a one-way loop round them and a cross aisle between them.
map:
  dimensions: [7, 3]
  obstacles: [[1, 1], [2, 1], [4, 1], [5, 1]]
  one_way:
    - [[1, 0], [2, 0]]  # The top aisle runs to the right,
    - [[4, 0], [5, 0]]
    - [[5, 2], [4, 2]]  # the bottom aisle runs to the left,
    - [[2, 2], [1, 2]]
    - [[3, 0], [3, 1]]  # and the cross aisle runs down.
  closed:
    - {cell: [3, 1], from: 0, to: 3}  # It is being cleaned.
agents:
  - {name: a, start: [2, 0], goal: [1, 0], deadline: 12}
  - {name: b, start: [0, 0], potentialGoals: &docks [[6, 0], [6, 1]], release: 2}
  - {name: c, start: [1, 2], potentialGoals: *docks}
