//! All the words that the mock knows. In each list, commas part the entries.

/// What follows starts the condition.
pub const OPENERS: &str = "when,whenever,if,while,once";

/// They start an action.
pub const ACTIONS: &str = "turn,switch,start,stop,open,close,shut,raise,sound,trigger,send,run,activate,\
    deactivate,enable,disable,alert,alarm,warn,notify,heat,cool,irrigate,ventilate,cut";

pub const COMPARISONS: [(&str, &str); 6] = [
    (
        ">=",
        ">=,at least,at or above,at or over,no less than,not less than,no lower than,not below,not under,\
            greater than or equal to,more than or equal to,reaches,reach",
    ),
    (
        "<=",
        "<=,at most,at or below,at or under,no more than,not more than,no higher than,not above,not over,\
            less than or equal to,does not exceed,doesn't exceed",
    ),
    (
        ">",
        ">,above,over,exceeds,exceed,surpasses,more than,greater than,higher than,larger than,faster than,\
           hotter than,warmer than,longer than",
    ),
    (
        "<",
        "<,below,under,less than,fewer than,lower than,smaller than,slower than,colder than,cooler than,\
           shorter than",
    ),
    ("!=", "!=,not equal to,does not equal,differs from"),
    ("==", "==,=,equals,equal to,exactly"),
];

/// They follow an amount, as in "30 or more".
pub const OPEN_ENDS: [(&str, &str); 2] = [
    (">=", "or more,or higher,or above,or greater,or over"),
    ("<=", "or less,or lower,or below,or fewer,or under"),
];

pub const INSIDE: &str = "between";
pub const OUTSIDE: &str = "not between,outside,outside of,outside the range,outside the range of";

/// They stand between a reading and its comparison.
pub const VERBS: &str = "is,are,goes,go,gets,get,rises,rise,climbs,climb,falls,fall,drops,drop,dips,sinks,\
    reads,becomes,stays,remains,lies";

pub const FILLERS: &str = "the,a,an,its,my,our,of,in,please";

/// They would change what a sentence means, in ways that the mock cannot follow.
pub const BEYOND: &str = "not,no,never,don't,doesn't,isn't,cannot,unless,until,except,but,otherwise,else,\
    after,before,during,since,within,again,twice,times,consecutive,than,minus,plus,half,when,whenever,if,\
    while,once,then,between,neither,nor,without,hysteresis,count";

/// No reading's name has one.
pub const CONNECTIVES: &str =
    "and,or,by,for,from,to,with,has,have,was,been,that,which,they,either,both";

pub const UNITS: &str = "%,percent,per cent,°,º,c,f,k,℃,℉,deg,degree,degrees,celsius,fahrenheit,kelvin,rh,\
    mm,cm,m,km,ft,inches,meters,metres,millimeters,millimetres,centimeters,centimetres,mg,g,kg,lb,lbs,t,\
    grams,kilograms,tonnes,ml,l,liters,litres,gallons,m3,m³,pa,hpa,kpa,mpa,bar,mbar,psi,mmhg,mv,v,kv,volts,\
    ma,a,amps,amperes,w,kw,kwh,watts,ohms,hz,khz,rpm,bpm,ms,s,sec,second,seconds,min,minute,minutes,h,hour,\
    hours,days,kmh,kph,mph,knots,ppm,ppb,lux,lx,db,dba,dbm,µg,μg,ug,dl,ntu,nm,steps,beats,breaths,ph,/,per";

pub const KEYWORDS: &str = "mod,use,import,trait,impl,type,true,false,test,prop,scope,spawn,derive,case,\
    requires,ensures,ensure,async,fn,await,result,prev";

pub fn has(list: &str, word: &str) -> bool {
    list.split(',').any(|entry| entry == word)
}
