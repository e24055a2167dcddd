name: gatepost
description: Puts each tool call to Gatepost, which stops what cannot be undone.
