name: CI
on: [push, pull_request]
