apiVersion: v2
name: shop-stand
description: A lab stand for learning why systems fall over. Install one in each namespace.
type: application
version: 0.4.0
appVersion: "0.4.0"
kubeVersion: ">=1.30.0-0"
