"""Search for skills and other downloads. `finder.find_downloads` is the way in.

finder -> agent (with a model) or the crawler alone -> vetting. Every request goes through `web`.
"""
