echo "$CHECKPOINT" > ../checkpoint
cat chat.json
