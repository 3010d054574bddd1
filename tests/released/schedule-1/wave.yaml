# One wave of three orders. Each robot picks at a rack, drops at the station, and parks again.
map:
  dimensions: [7, 4]
  obstacles: [[2, 1], [3, 1], [4, 1]]  # The racks.
agents:
  - {name: a, start: [0, 0], heading: east, goal: [0, 0],
     stops: [{cell: [3, 0], dwell: 1}, &station {cell: [6, 2], dwell: 2}]}
  - {name: b, start: [0, 2], heading: east, goal: [0, 2],
     stops: [{cell: [4, 2], dwell: 1}, *station]}
  - {name: c, start: [0, 3], heading: east, goal: [0, 3], goal_heading: east,
     stops: [{cell: [2, 2], dwell: 1}, *station]}
