name: shop
root: ~/shop
windows:
  - server: make serve
  - tests:
      layout: tiled
      panes: [make watch, make lint]
