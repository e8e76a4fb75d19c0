# The MQTT connections of a gateway that is started with --config-dir. See docs/sources.md.

# For a stream with no CONF_KEY. --mqtt and --embedded-broker win over this server.
default:
  server: tcp://127.0.0.1:1883
  qos: 1

# For a stream with CONF_KEY='plant'. A section lies on top of the default one, and its paths start
# in this directory.
#plant:
#  server: ssl://broker.example:8883
#  username: sluice
#  passwordFile: plant-password
#  rootCaPath: certs/ca.pem
