---
scenario:
  test_sequence: [converge, idempotence, side_effect, verify]
