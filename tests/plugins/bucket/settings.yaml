config:
  protocol: http
  to: [127.0.0.1]
  boto3: {region_name: us-east-1, endpoint_url: "http://127.0.0.1:${PORT}"}
grant:
  probes:
    - {protocol: http, to: [127.0.0.1], methods: [GET], secrets: [aws], credentials: {secret: aws, as: {aws: {}}}}
  calls:
    - {protocol: http, to: [127.0.0.1], secrets: [aws], credentials: {secret: aws, as: {aws: {}}}}
