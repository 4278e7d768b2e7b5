"""What runs inside the component, between the contract and the SDK. Plugins never import it."""
