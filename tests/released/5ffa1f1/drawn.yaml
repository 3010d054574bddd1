map:
  file: yard.map
  one_way: [[[1, 0], [0, 0]]]
agents:
  - {name: a, start: [0, 0], goal: [2, 0]}
  - {name: b, start: [2, 1], goal: [0, 1]}
