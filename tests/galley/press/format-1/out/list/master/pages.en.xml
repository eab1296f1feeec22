<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Pages SYSTEM "pages.dtd">
<Pages>
<Page target="nb04f5f3aea6a43e1" item="list" number="1"/>
<Page target="nf5692728f08bfa78" item="saws" number="1"/>
<Page target="n1d5578f40a2d9b4f" item="T1" number="1"/>
<Page target="nb6ba5df810119b85" item="vices" number="2"/>
<Page target="n4be3453240439942" item="F1" number="2"/>
<Page target="n133a6d5bbfc1bfb7" item="T2" number="2"/>
</Pages>
